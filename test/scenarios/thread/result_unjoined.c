// A joinable thread has ended with a heap result. The program keeps its handle and
// could still collect the result with pthread_join.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static volatile long tid;
static volatile pthread_t handle;

static void *worker(void *arg)
{
    (void)arg;
    tid = syscall(SYS_gettid);
    return block(200);
}

int main(void)
{
    handle = start(worker, NULL);
    await_gone(&tid);
    lose_marker();
    return finish();
}
