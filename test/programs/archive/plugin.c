/* Loses 45 bytes, and keeps blocks in a global and in dynamic TLS. */
#include "scenario.h"

static void *volatile cache;
static __thread void *volatile per_thread;

void plugin_run(void)
{
    put(&cache, 61);
    put(&per_thread, 500);
    lose(45);
    NO_TAIL();
}
