// Loses one block and keeps one in a global.
#include "scenario.h"

static void *volatile cache;

static NOINLINE void plugin_allocate(void)
{
    lose(45);
    put(&cache, 61);
    NO_TAIL();
}

void plugin_run(void)
{
    plugin_allocate();
    NO_TAIL();
}
