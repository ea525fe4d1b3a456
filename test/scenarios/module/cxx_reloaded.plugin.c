// Has the one operator that it uses, as a plugin linked with -static-libstdc++ does.
#include "scenario.h"

void *new_nothrow(size_t size, const void *tag) __asm__("_ZnwmRKSt9nothrow_t");

NOINLINE void *new_nothrow(size_t size, const void *tag)
{
    (void)tag;
    return malloc(size);
}

void plugin_run(void)
{
    void *none = new_nothrow(opaque((size_t)1 << 60), "");
    USE(none);
    CHECK(none == NULL);
}
