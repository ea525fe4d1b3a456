// Two threads hold blocks with every signal blocked, one by the library call and one
// by the raw system call, which also blocks the library's reserved signals.
// expect: direct=77/1 indirect=0/0
// needs: ptrace
#include "scenario.h"

static void *by_library(void *arg)
{
    sigset_t all;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
    return hold_and_park(arg);
}

static void *by_syscall(void *arg)
{
    uint64_t all = ~(uint64_t)0;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all) == 0);
    return hold_and_park(arg);
}

int main(void)
{
    start(by_library, NULL);
    start(by_syscall, NULL);
    await_ready(2);
    lose_marker();
    return finish();
}
