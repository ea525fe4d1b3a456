#include "command/base/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/console.h"
#include "scanner/base/system.h"

static int cannot_write(const char *path, ls_error error)
{
    return ls_fail("cannot write %s: %s", path, error);
}

int ls_destination_open(struct ls_destination *destination, const char *path)
{
    struct ls_new_file *file = &destination->file;
    ls_survive_failed_writes();
    destination->is_standard_output = !path || !strcmp(path, "-");
    if (destination->is_standard_output) {
        file->fd = STDOUT_FILENO;
        ls_output_to_fd(&file->out, file->fd);
        return 0;
    }
    /* A named pipe is opened without waiting, which suits the runtime. A command waits for the
     * reader, however slow. */
    struct stat status;
    bool is_pipe = lstat(path, &status) == 0 && S_ISFIFO(status.st_mode);
    int waiting = is_pipe ? open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW) : -1;
    ls_error error = ls_new_file_open(file, path);
    if (waiting >= 0) {
        fcntl(file->fd, F_SETFL, 0);
        close(waiting);
    }
    return error ? cannot_write(path, error) : 0;
}

int ls_destination_close(struct ls_destination *destination, const char *failure)
{
    struct ls_new_file *file = &destination->file;
    if (failure) {
        if (!destination->is_standard_output)
            ls_new_file_abandon(file);
        return ls_fail("%s", failure);
    }
    if (destination->is_standard_output)
        return ls_finish_output(&file->out);
    ls_error error = ls_new_file_commit(file);
    return error && ls_error_number(error) != EPIPE ? cannot_write(file->path, error) : 0;
}

int ls_destination_try(const char *path)
{
    struct ls_file_status status;
    if (!path || (ls_system_path_status(path, &status) == 0 && status.kind == LS_FILE_PIPE))
        return 0;
    struct ls_destination destination;
    int failure = ls_destination_open(&destination, path);
    if (!failure && !destination.is_standard_output)
        ls_new_file_abandon(&destination.file);
    return failure;
}
