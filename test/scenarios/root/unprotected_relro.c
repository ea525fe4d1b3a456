// The program lifts the loader's protection from a constant, and keeps a block in it.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *const table[2] = {(void *)table, NULL};

int main(void)
{
    size_t page = (size_t)getpagesize();
    uintptr_t slot = opaque((uintptr_t)&table[1]);
    CHECK(mprotect((void *)(slot & ~(page - 1)), page, PROT_READ | PROT_WRITE) == 0);
    put((void *volatile *)slot, 200);
    lose_marker();
    return finish();
}
