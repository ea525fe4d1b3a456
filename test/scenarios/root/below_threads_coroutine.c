// A thread waits on a coroutine whose stack is an array at the very top of its own. The suspended
// frame that holds a block lies below the stack pointer.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <ucontext.h>

static ucontext_t scheduler, task;

static NOINLINE void hold_and_switch(char *stack, size_t size)
{
    void *volatile held;
    CHECK(getcontext(&task) == 0);
    task.uc_stack.ss_sp = stack;
    task.uc_stack.ss_size = size;
    makecontext(&task, announce_and_block, 0);
    put(&held, 200);
    scrub();
    swapcontext(&scheduler, &task);
    USE(held);
}

static void *worker(void *arg)
{
    char stack[100000];
    hold_and_switch(stack, sizeof stack);
    USE(stack);
    return arg;
}

int main(void)
{
    return lose_marker_beside(worker);
}
