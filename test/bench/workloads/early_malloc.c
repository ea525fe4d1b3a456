// A module that allocates when it is loaded. It is the plugin of forever.c, and is preloaded with
// LeakSanitizer, which crashes if signal() comes before the first malloc.
#include "workload.h"

__attribute__((constructor)) static void allocate(void)
{
    void *block = malloc(1);
    USE(block);
    free(block);
}
