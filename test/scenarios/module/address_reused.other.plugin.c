#include "scenario.h"

static NOINLINE void other_allocate(void)
{
    char frame[1000];
    lose(61);
    USE(frame);
}

void plugin_run(void)
{
    other_allocate();
    NO_TAIL();
}
