// A child of the program traces both of its threads, as a debugger would, and passes
// every signal on. Where tracing is not allowed the program just runs untraced.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <sys/prctl.h>
#include <sys/ptrace.h>

static volatile long worker_tid;

static void *worker(void *arg)
{
    worker_tid = syscall(SYS_gettid);
    return hold_and_park(arg);
}

static void trace(pid_t parent, int go, int done)
{
    char byte;
    int status;
    close(1);
    close(2);
    if (read(go, &byte, 1) == 1) {
        ptrace(PTRACE_SEIZE, parent, NULL, NULL);
        ptrace(PTRACE_SEIZE, (pid_t)worker_tid, NULL, NULL);
    }
    close(done);
    for (pid_t task; (task = waitpid(-1, &status, __WALL)) > 0;)
        if (WIFSTOPPED(status))
            ptrace(PTRACE_CONT, task, NULL, (void *)(long)(status >> 16 ? 0 : WSTOPSIG(status)));
    _exit(0);
}

int main(void)
{
    int go[2], done[2];
    char byte = 0;
    pid_t self = getpid();
    start(worker, NULL);
    await_ready(1);
    CHECK(pipe(go) == 0 && pipe(done) == 0);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        close(go[1]);
        trace(self, go[0], done[1]);
    }
    close(done[1]);
    prctl(PR_SET_PTRACER, child, 0, 0, 0);
    CHECK(write(go[1], &byte, 1) == 1 && read(done[0], &byte, 1) == 0);
    lose_marker();
    return finish();
}
