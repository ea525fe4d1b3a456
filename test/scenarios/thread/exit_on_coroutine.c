// exit is called on a coroutine's mapped stack. One block is held there and another
// on the suspended ordinary stack of the same thread.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <ucontext.h>

static ucontext_t scheduler, task;

static NOINLINE void leave(void)
{
    exit(finish());
}

static void body(void)
{
    void *volatile held;
    put(&held, 400);
    lose_marker();
    leave();
    USE(held);
}

int main(void)
{
    void *volatile held;
    CHECK(getcontext(&task) == 0);
    task.uc_stack.ss_sp = map_pages(1 << 18);
    task.uc_stack.ss_size = 1 << 18;
    makecontext(&task, body, 0);
    put(&held, 200);
    scrub();
    swapcontext(&scheduler, &task);
    USE(held);
    return 1;
}
