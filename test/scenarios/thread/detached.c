// Nobody can collect a detached thread's result, whether it was detached before it ended or
// after. A detached thread that still runs keeps its block.
// expect: direct=90/2 indirect=0/0
#include "scenario.h"

static volatile long tids[2];

static void *worker(void *index)
{
    await_ready(2);
    tids[(uintptr_t)index] = syscall(SYS_gettid);
    return block(45);
}

int main(void)
{
    CHECK(pthread_detach(start(hold_and_park, NULL)) == 0);
    CHECK(pthread_detach(start(worker, (void *)0)) == 0);
    pthread_t late = start(worker, (void *)1);
    announce();
    await_gone(&tids[0]);
    await_gone(&tids[1]);
    CHECK(pthread_detach(late) == 0);
    return finish();
}
