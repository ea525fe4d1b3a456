// Blocks are allocated in one thread and all freed in another.
// expect: direct=0/0 indirect=0/0
#include "scenario.h"

enum { COUNT = 3000 };
static void *volatile slots[COUNT];

static void *release(void *arg)
{
    for (int i = 0; i < COUNT; i++) {
        free(slots[i]);
        slots[i] = NULL;
    }
    return arg;
}

int main(void)
{
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < COUNT; i++)
            put(&slots[i], 1 + (i * 37) % 900);
        run_thread(release, NULL);
    }
    return finish();
}
