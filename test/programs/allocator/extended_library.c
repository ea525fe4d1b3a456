/* With -DEARLY it allocates in its constructor, which can run before leakscan's. */
#include "jemalloc.h"

static void *volatile sink;

void lose_in_library(void)
{
    sink = mallocx(33, 0);
    sink = NULL;
}

#ifdef EARLY
__attribute__((constructor)) static void construct(void)
{
    sink = mallocx(8, 0);
}
#endif
