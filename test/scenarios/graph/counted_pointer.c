// A lock-free stack keeps a counter in the top 16 bits of each link, against the ABA problem. The
// lost nodes are linked in the same way.
// expect: direct=32/1 indirect=64/2
#include "scenario.h"

static volatile uintptr_t head;

static NOINLINE void push_three(void)
{
    head = 0;
    for (uintptr_t count = 0x7fff; count < 0x8002; count++) {
        uintptr_t *node = block(32);
        *node = head;
        head = count << 48 | (uintptr_t)node;
    }
}

int main(void)
{
    push_three();
    push_three();
    return finish();
}
