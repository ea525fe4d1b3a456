// A program whose standard error is a pipe closes it and turns into another, which finds that it
// has no child of any kind.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

enum { WAYS = 7 };

static void turn_into_another(int way, char *name)
{
    const char *self = "/proc/self/exe";
    char *words[] = {name, "child", "again", NULL};
    int fd = open(self, O_RDONLY);
    close(2);
    if (way == 0)
        execv(self, words);
    if (way == 1)
        execvp(self, words);
    if (way == 2)
        execvpe(self, words, environ);
    if (way == 3)
        fexecve(fd, words, environ);
    if (way == 4)
        execl(self, name, "child", "again", NULL);
    if (way == 5)
        execlp(self, name, "child", "again", NULL);
    if (way == 6)
        execle(self, name, "child", "again", NULL, environ);
    _exit(99);
}

int main(int argc, char **argv)
{
    if (argc == 3)
        syscall(SYS_exit_group,
                waitpid(-1, NULL, __WALL) != -1 || errno != ECHILD || !getenv("INHERITED"));
    if (argc == 2)
        turn_into_another(*argv[1] - '0', argv[0]);
    int ends[2], status;
    CHECK(pipe(ends) == 0 && setenv("INHERITED", "", 1) == 0);
    for (int way = 0; way < WAYS; way++) {
        if (fork() == 0) {
            dup2(ends[1], 2);
            execl("/proc/self/exe", argv[0], (char[]){(char)('0' + way), 0}, NULL);
            _exit(99);
        }
        CHECK(wait(&status) > 0 && status == 0);
    }
    lose_marker();
    return finish();
}
