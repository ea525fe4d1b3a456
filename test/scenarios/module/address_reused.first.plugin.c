#include "scenario.h"

static NOINLINE void first_allocate(void)
{
    char frame[200];
    lose(45);
    USE(frame);
}

void plugin_run(void)
{
    first_allocate();
    NO_TAIL();
}
