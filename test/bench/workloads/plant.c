/* Preloaded, it gives any workload a leak that is held from the start and lost at the end. */
#include <stdlib.h>

static void *volatile planted;

__attribute__((constructor, noinline)) static void plant_leak(void)
{
    planted = calloc(1, 100);
}

__attribute__((destructor, noinline)) static void lose_leak(void)
{
    planted = NULL;
}
