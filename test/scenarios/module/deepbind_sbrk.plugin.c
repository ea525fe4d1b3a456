// Keeps a block in memory from sbrk.
#include "scenario.h"

void *volatile *pool;

void plugin_keep(void)
{
    pool = sbrk(4096);
    put(pool, 300);
}
