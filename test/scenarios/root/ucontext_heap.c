// Two suspended coroutines hold a block each on stacks from malloc. One coroutine is forgotten,
// and its block is lost with its stack.
// expect: direct=131072/1 indirect=200/1
#include "coroutine.h"

static NOINLINE void launch(void)
{
    memset(&task, 0, sizeof task);
    CHECK(getcontext(&task) == 0);
    put(&task.uc_stack.ss_sp, 1 << 17);
    task.uc_stack.ss_size = 1 << 17;
    makecontext(&task, body, 0);
    CHECK(swapcontext(&scheduler, &task) == 0);
}

int main(void)
{
    launch();
    scrub();
    launch();
    return finish();
}
