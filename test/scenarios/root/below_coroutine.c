// exit is called on a coroutine whose stack is an array in main. The suspended frame that holds a
// block lies below the stack pointer.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <ucontext.h>

static ucontext_t scheduler, task;

static void body(void)
{
    exit(finish());
}

static NOINLINE void hold_and_switch(void)
{
    void *volatile held;
    put(&held, 200);
    scrub();
    swapcontext(&scheduler, &task);
    USE(held);
}

int main(void)
{
    char stack[200000] = {0};
    lose_marker();
    scrub();
    CHECK(getcontext(&task) == 0);
    task.uc_stack.ss_sp = stack;
    task.uc_stack.ss_size = sizeof stack;
    makecontext(&task, body, 0);
    hold_and_switch();
    return 1;
}
