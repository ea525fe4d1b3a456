// The allocator is used from the preinit array, before the libraries' constructors. One block is
// lost, one kept and one freed later.
// expect: direct=45/1 indirect=0/0
// frames: earliest
#include "scenario.h"

static void *volatile kept;
static uintptr_t masked;

static void earliest(void)
{
    lose(45);
    put(&kept, 200);
    masked = disguised(400);
    scrub();
}

__attribute__((section(".preinit_array"), used)) static void (*const entry)(void) = earliest;

int main(void)
{
    CHECK(kept != NULL);
    free((void *)~masked);
    return finish();
}
