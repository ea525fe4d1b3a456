// Two tables of 100000 children each, one kept and one lost.
// expect: direct=800000/1 indirect=2400000/100000
#include "scenario.h"

static void **volatile kept;

static NOINLINE void build(void)
{
    kept = block(100000 * sizeof *kept);
    for (int i = 0; i < 100000; i++)
        put(&kept[i], 24);
}

int main(void)
{
    build();
    build();
    return finish();
}
