// Children that the C library makes without its fork handlers call exit. They do not report what
// the parent's other thread holds.
// expect: direct=77/1 indirect=0/0
// needs: hooks
#include "scenario.h"

static void await_success(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
    start(hold_and_park, NULL);
    await_ready(1);
    // It came with glibc 2.34.
    pid_t (*bare_fork)(void) = (pid_t(*)(void))dlsym(RTLD_DEFAULT, "_Fork");
    pid_t child = bare_fork ? bare_fork() : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        exit(0);
    await_success(child);
    child = vfork();
    if (child == 0)
        exit(0);
    await_success(child);
    lose_marker();
    return finish();
}
