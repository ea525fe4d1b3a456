// Addresses of two lost blocks remain far below the stack pointer, in the main
// thread and in a running one.
// expect: direct=90/2 indirect=0/0
#include "scenario.h"

static NOINLINE void leave_deep_copy(void)
{
    void *volatile frame[32768];
    put(&frame[0], 45);
}

static void *worker(void *arg)
{
    leave_deep_copy();
    park();
    return arg;
}

int main(void)
{
    start(worker, NULL);
    await_ready(1);
    leave_deep_copy();
    return finish();
}
