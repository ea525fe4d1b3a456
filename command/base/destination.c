#include "command/base/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/console.h"
#include "scanner/base/system.h"
#include "scanner/writers/snapshot.h"

static void open_stream(struct ls_destination *destination, int fd, const char *name)
{
    destination->stream = name;
    destination->file.fd = fd;
    ls_output_to_fd(&destination->file.out, fd);
}

void ls_destination_open_standard_error(struct ls_destination *destination, struct ls_arena *arena)
{
    ls_survive_failed_writes();
    destination->arena = arena;
    open_stream(destination, STDERR_FILENO, "standard error");
}

ls_error ls_destination_open(struct ls_destination *destination, const char *path,
                             struct ls_arena *arena)
{
    struct ls_new_file *file = &destination->file;
    ls_survive_failed_writes();
    destination->arena = arena;
    destination->stream = NULL;
    if (!path || !strcmp(path, "-")) {
        open_stream(destination, STDOUT_FILENO, "standard output");
        return NULL;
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
    return error ? ls_arena_format(arena, "cannot write %s: %s", path, error) : NULL;
}

ls_error ls_destination_close(struct ls_destination *destination, ls_error failure)
{
    struct ls_new_file *file = &destination->file;
    const char *stream = destination->stream;
    if (failure) {
        if (!stream)
            ls_new_file_abandon(file);
        return failure;
    }
    ls_error error = stream ? ls_output_flush(&file->out) : ls_new_file_commit(file);
    if (!error || ls_error_number(error) == EPIPE)
        return NULL;
    return ls_arena_format(destination->arena, "cannot write %s%s: %s", stream ? "to " : "",
                           stream ? stream : file->path, error);
}

ls_error ls_destination_try(const char *path, struct ls_arena *arena)
{
    struct ls_file_status status;
    if (!path || (ls_system_path_status(path, &status) == 0 && status.kind == LS_FILE_PIPE))
        return NULL;
    struct ls_destination destination;
    ls_error error = ls_destination_open(&destination, path, arena);
    if (!error && !destination.stream)
        ls_new_file_abandon(&destination.file);
    return error;
}

ls_error ls_save_snapshot(const char *path, const struct ls_report *report, struct ls_arena *arena)
{
    struct ls_destination destination;
    ls_error error = ls_destination_open(&destination, path, arena);
    if (error)
        return error;
    ls_write_snapshot(&destination.file.out, report);
    return ls_destination_close(&destination, NULL);
}
