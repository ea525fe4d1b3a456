// Two parts of a lost block are registered as roots and one is withdrawn. Only the child in the
// other part stays alive.
// expect: direct=400/1 indirect=45/1
// needs: api
#include "scenario.h"
#include <leakscan.h>

static NOINLINE void register_parts(void)
{
    void **arena = block(400);
    put(&arena[11], 200);
    put(&arena[21], 45);
    leakscan_add_root(&arena[10], 16);
    leakscan_add_root(&arena[20], 16);
    leakscan_remove_root(&arena[20], 16);
}

int main(void)
{
    register_parts();
    return finish();
}
