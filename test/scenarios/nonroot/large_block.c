// A lost block so large that the allocator maps it separately. That mapping is
// heap, not a root, so the two children are lost with it.
// expect: direct=2097152/1 indirect=90/2
#include "scenario.h"

static NOINLINE void lose_table(void)
{
    void **table = block(2 << 20);
    put(&table[0], 45);
    put(&table[(2 << 20) / sizeof *table - 1], 45);
}

int main(void)
{
    lose_table();
    return finish();
}
