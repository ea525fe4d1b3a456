// Two blocks too large for 32 bits, untouched but for a child at the far end. One is known only
// by that end and one is lost.
// expect: direct=4294971392/1 indirect=45/1
#include "scenario.h"

static void *volatile kept;

static NOINLINE void keep_by_its_end(size_t child)
{
    size_t size = ((size_t)1 << 32) + 4096;
    void **huge = malloc(size);
    skip_unless(huge != NULL);
    kept = &huge[size / sizeof *huge - 1];
    put(kept, child);
}

int main(void)
{
    keep_by_its_end(45);
    keep_by_its_end(200);
    return finish();
}
