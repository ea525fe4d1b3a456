// Words that almost point to a block: just past the size asked for, just before it, and at the
// block but stored out of alignment.
// expect: direct=135/3 indirect=0/0
#include "scenario.h"

static volatile uintptr_t past, before;
static uintptr_t packed[3];

static NOINLINE void miss(void)
{
    past = (uintptr_t)block(45) + 45;
    before = (uintptr_t)block(45) - 1;
    void *p = block(45);
    memcpy((char *)packed + 3, &p, sizeof p);
    USE(packed);
}

int main(void)
{
    miss();
    return finish();
}
