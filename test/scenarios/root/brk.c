// The only pointer to a block is in memory that the program took by setting the break itself.
// expect: direct=77/1 indirect=0/0
// flags: -Wl,-z,now
#include "scenario.h"

int main(void)
{
    free(block(10));
    char *start = sbrk(0);
    CHECK(brk(start + PAGES) == 0);
    put((void *volatile *)(start + PAGES / 2 - (uintptr_t)start % 8), 300);
    lose_marker();
    return finish();
}
