#include "scanner/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "scanner/base/system.h"

enum { READ_STEP = 8192, DRAFT_ATTEMPTS = 16 };

ls_error ls_file_read_fd(int fd, size_t limit, struct ls_arena *arena, struct ls_bytes *contents)
{
    LS_VECTOR(uint8_t) bytes = {0};
    for (;;) {
        if (!LS_RESERVE(arena, &bytes, READ_STEP))
            return ls_error_from(ENOMEM);
        long got = ls_system_read(fd, bytes.items + bytes.count, bytes.capacity - bytes.count);
        if (got < 0)
            return ls_error_from((int)got);
        if (got == 0)
            break;
        bytes.count += (size_t)got;
        if (bytes.count > limit)
            return ls_error_from(EFBIG);
    }
    *contents = (struct ls_bytes){bytes.items, bytes.count};
    return NULL;
}

ls_error ls_file_read(const char *path, size_t limit, struct ls_arena *arena,
                      struct ls_bytes *contents)
{
    int fd = ls_system_open(path, O_RDONLY, 0);
    if (fd < 0)
        return ls_error_from(fd);
    ls_error error = ls_file_read_fd(fd, limit, arena, contents);
    ls_system_close(fd);
    return error;
}

ls_error ls_file_map(const char *path, struct ls_bytes *contents)
{
    *contents = (struct ls_bytes){0};
    int fd = ls_system_open(path, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0)
        return ls_error_from(fd);
    struct ls_file_status status;
    int error = -ls_system_status(fd, &status);
    if (!error && status.kind != LS_FILE_REGULAR)
        error = status.kind == LS_FILE_DIRECTORY ? EISDIR : EINVAL;
    if (!error && status.size) {
        contents->data = ls_system_map_file(fd, status.size);
        contents->size = contents->data ? status.size : 0;
        error = contents->data ? 0 : ENOMEM;
    }
    ls_system_close(fd);
    return ls_error_from(error);
}

void ls_file_unmap(struct ls_bytes *contents)
{
    if (contents->size)
        ls_system_unmap((void *)contents->data, contents->size);
    *contents = (struct ls_bytes){0};
}

/* The system's own links to the process's descriptors, which nobody can have planted. */
static bool names_a_descriptor(const char *path)
{
    return !strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/stderr") ||
           (!strncmp(path, "/dev/fd/", 8) && !strchr(path + 8, '/'));
}

static int open_draft(struct ls_new_file *file)
{
    int fd = -EEXIST;
    for (int attempt = 0; fd == -EEXIST && attempt < DRAFT_ATTEMPTS; attempt++) {
        if (ls_format(file->draft, sizeof file->draft, "%s.%d-%x.tmp", file->path, ls_system_pid(),
                      (unsigned)ls_system_monotonic_ns()) >= sizeof file->draft)
            return -ENAMETOOLONG;
        fd = ls_system_open(file->draft, O_WRONLY | O_CREAT | O_EXCL, 0666);
    }
    return fd;
}

ls_error ls_new_file_open(struct ls_new_file *file, const char *path)
{
    file->path = path;
    file->draft[0] = '\0';
    struct ls_file_status status;
    if (names_a_descriptor(path))
        file->fd = ls_system_open(path, O_WRONLY | O_APPEND, 0);
    else if (ls_system_path_status(path, &status) == 0 && status.kind != LS_FILE_REGULAR &&
             status.kind != LS_FILE_LINK)
        file->fd = ls_system_open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    else
        file->fd = open_draft(file);
    ls_output_to_fd(&file->out, file->fd);
    return file->fd < 0 ? ls_error_from(file->fd) : NULL;
}

ls_error ls_new_file_commit(struct ls_new_file *file)
{
    ls_error error = ls_output_flush(&file->out);
    ls_error closed = ls_error_from(ls_system_close(file->fd));
    error = error ? error : closed;
    if (file->draft[0] && !error)
        error = ls_error_from(ls_system_rename(file->draft, file->path));
    if (file->draft[0] && error)
        ls_system_unlink(file->draft);
    return error;
}

void ls_new_file_abandon(struct ls_new_file *file)
{
    ls_system_close(file->fd);
    if (file->draft[0])
        ls_system_unlink(file->draft);
}
