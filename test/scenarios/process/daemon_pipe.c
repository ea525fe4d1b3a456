// The program starts copies of itself with a pipe for standard error. Each lets go of the pipe
// as daemons do and lives on, and the reader must see its end.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <poll.h>

enum { LIFELINE = 9 };

static void serve(const char *way)
{
    char byte;
    if (strcmp(way, "daemon") == 0)
        CHECK(daemon(1, 0) == 0);
    else if (strncmp(way, "fork", 4) == 0 && fork() != 0)
        _exit(0);
    if (strstr(way, "close"))
        CHECK(close(2) == 0);
    if (strstr(way, "dup2"))
        CHECK(dup2(open("/dev/null", O_WRONLY), 2) == 2);
    _exit(read(LIFELINE, &byte, 1) == 0 ? 0 : 1);
}

static void expect_end_of_pipe(const char *self, const char *way)
{
    int errors[2], lifeline[2];
    char byte;
    CHECK(pipe2(errors, O_CLOEXEC) == 0 && pipe2(lifeline, O_CLOEXEC) == 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK(dup2(errors[1], 2) == 2 && dup2(lifeline[0], LIFELINE) == LIFELINE);
        CHECK(execl(self, self, way, NULL) == 0);
    }
    close(errors[1]);
    struct pollfd reader = {.fd = errors[0], .events = POLLIN};
    do {
        if (poll(&reader, 1, 10000) != 1)
            check_failed(__LINE__, way);
    } while (read(errors[0], &byte, 1) == 1);
    close(errors[0]);
    close(lifeline[0]);
    close(lifeline[1]);
    CHECK(waitpid(child, NULL, 0) == child);
}

int main(int argc, char **argv)
{
    static const char *const ways[] = {"daemon", "fork, dup2", "fork, close", "dup2"};
    if (argc > 1)
        serve(argv[1]);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        expect_end_of_pipe(argv[0], ways[i]);
    lose_marker();
    return finish();
}
