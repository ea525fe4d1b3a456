#include "command/explain/input.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command/base/platform.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"

enum { CHUNK = 65536 };

/* The copy is written first, so it has all that the program can have read. */
static _Noreturn void feed(int from, int copy, int to)
{
    char bytes[CHUNK];
    /* A job in the background finds its input at an end, and is not stopped. */
    sigaction(SIGTTIN, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    /* A reader of the command's output must not wait for this process. */
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    for (long size; (size = ls_system_read(from, bytes, sizeof bytes)) > 0;) {
        if (copy >= 0 && ls_write_all(copy, bytes, (size_t)size))
            copy = -1;
        if (ls_write_all(to, bytes, (size_t)size))
            break;
    }
    _exit(0);
}

static ls_error read_through_pipe(struct ls_input *input, int from, int copy)
{
    int ends[2];
    if (pipe(ends) != 0)
        return strerror(errno);
    pid_t parent = getpid();
    input->feeder = fork();
    if (!input->feeder) {
        ls_end_with_parent(parent);
        close(ends[0]);
        feed(from, copy, ends[1]);
    }
    ls_error error = input->feeder < 0 || dup2(ends[0], STDIN_FILENO) < 0 ? strerror(errno) : NULL;
    close(ends[0]);
    close(ends[1]);
    return error;
}

ls_error ls_input_begin(struct ls_input *input, const char *path)
{
    *input = (struct ls_input){.start = -1, .original = -1, .copy = -1};
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0)
        return NULL;
    if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode) && !isatty(STDIN_FILENO)) {
        input->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
        return NULL;
    }
    input->original = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    input->copy = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return input->original < 0 || input->copy < 0
               ? strerror(errno)
               : read_through_pipe(input, input->original, input->copy);
}

void ls_input_end(struct ls_input *input)
{
    if (input->feeder > 0) {
        kill(input->feeder, SIGKILL);
        waitpid(input->feeder, NULL, 0);
    }
    if (input->original >= 0) {
        dup2(input->original, STDIN_FILENO);
        close(input->original);
    }
}

ls_error ls_input_replay(struct ls_input *input)
{
    if (input->copy >= 0)
        return lseek(input->copy, 0, SEEK_SET) < 0 ? strerror(errno)
                                                   : read_through_pipe(input, input->copy, -1);
    return input->start >= 0 && lseek(STDIN_FILENO, input->start, SEEK_SET) < 0 ? strerror(errno)
                                                                                : NULL;
}
