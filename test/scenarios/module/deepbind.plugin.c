// Frees a block that it is given.
#include "scenario.h"

void plugin_consume(void *p)
{
    CHECK(filled(p, 0x11, 600));
    free(p);
}
