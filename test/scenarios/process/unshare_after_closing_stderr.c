// A single-threaded program whose standard error is a pipe closes it and enters a user namespace,
// as a sandbox launcher does. The kernel refuses that to a process with a second thread.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <sched.h>

int main(int argc, char **argv)
{
    if (argc > 1) {
        close(2);
        /* EINVAL means "has threads". unshare(CLONE_THREAD) asks just that, and needs no rights. */
        syscall(SYS_exit_group, unshare(CLONE_THREAD) ? errno : 0);
    }
    int ends[2], status;
    CHECK(pipe(ends) == 0);
    if (fork() == 0) {
        dup2(ends[1], 2);
        execl("/proc/self/exe", argv[0], "child", NULL);
        _exit(99);
    }
    CHECK(wait(&status) > 0 && status == 0);
    lose_marker();
    return finish();
}
