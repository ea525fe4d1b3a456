// A program whose standard error is a pipe closes it and turns into another, which finds that it
// has no child of any kind.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

int main(int argc, char **argv)
{
    if (argc == 3)
        syscall(SYS_exit_group, waitpid(-1, NULL, __WALL) != -1 || errno != ECHILD);
    if (argc == 2) {
        close(2);
        execv("/proc/self/exe", (char *[]){argv[0], "child", "again", NULL});
        _exit(99);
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
