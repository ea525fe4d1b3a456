// Loses 1,000 blocks in a heap that is recycled all the while, then waits for the end of its input.
// Only the first WRITTEN bytes of each block are written, so the rest has old words.
// usage: recycled WRITTEN
#include "workload.h"

enum { SLOTS = 20000, STEPS = 2000000, LOST = 1000 };

static void *volatile slots[SLOTS];

static NOINLINE void recycle(size_t written)
{
    uint64_t r = 88172645463325252U;
    for (size_t step = 1; step <= STEPS; step++) {
        next_random(&r);
        size_t slot = r % SLOTS, size = 16 + (r >> 32) % 496;
        if (step % (STEPS / 2 / LOST) || step <= STEPS / 2)
            free(slots[slot]);
        void *block = malloc(size);
        require(block != NULL, "out of memory");
        slots[slot] = memset(block, 1, size < written ? size : written);
    }
}

int main(int argc, char **argv)
{
    require(argc == 2, "usage: recycled WRITTEN");
    recycle(strtoul(argv[1], NULL, 10));
    puts("0");
    fflush(stdout);
    return getchar() != EOF;
}
