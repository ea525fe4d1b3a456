// Keeps blocks in a global and in a thread-local array too big for the static reserve.
#include "scenario.h"

static __thread void *volatile per_thread[4096];
static void *volatile shared;

void plugin_keep(void)
{
    put(&per_thread[0], 100);
    put(&per_thread[4095], 200);
    if (!shared)
        put(&shared, 400);
}
