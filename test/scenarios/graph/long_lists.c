// Two lists of 150000 nodes, one kept and one lost: too deep for a recursive walk.
// expect: direct=32/1 indirect=4799968/149999
#include "scenario.h"

static void *volatile kept, *volatile dropped;

static NOINLINE void build(void *volatile *head)
{
    for (int i = 0; i < 150000; i++) {
        void **node = block(32);
        node[0] = *head;
        *head = node;
    }
}

int main(void)
{
    build(&kept);
    build(&dropped);
    dropped = NULL;
    return finish();
}
