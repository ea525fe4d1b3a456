// Two blocks too large for 32 bits, untouched but for a child at the far end. One is known only
// by that end and one is lost.
// expect: direct=4294971392/1 indirect=45/1
#include "scenario.h"

static void *volatile kept, *volatile dropped;

static NOINLINE void keep_by_its_end(void *volatile *slot, size_t child)
{
    size_t size = ((size_t)1 << 32) + 4096;
    void **huge = malloc(size);
    skip_unless(huge != NULL);
    *slot = &huge[size / sizeof *huge - 1];
    put(*slot, child);
}

int main(void)
{
    // The first lies next to the libraries, where an old pointer that lost its low half leads.
    keep_by_its_end(&kept, 200);
    keep_by_its_end(&dropped, 45);
    dropped = NULL;
    return finish();
}
