/* Whole files, read and written without stdio or malloc.  */
#ifndef LS_BASE_FILE_H
#define LS_BASE_FILE_H

#include "scanner/base/output.h"

/* Reads at most `limit` bytes, or fails with EFBIG. A zero byte follows the contents. */
ls_error ls_file_read(const char *path, size_t limit, struct ls_arena *arena,
                      struct ls_bytes *contents);
ls_error ls_file_read_fd(int fd, size_t limit, struct ls_arena *arena, struct ls_bytes *contents);

/* Maps a regular file, read-only. */
ls_error ls_file_map(const char *path, struct ls_bytes *contents);
void ls_file_unmap(struct ls_bytes *contents);

/* A file that appears whole or not at all. It replaces a link at `path` instead of following it.
 * Devices and pipes, such as /dev/stdout, are written in place. */
struct ls_new_file {
    struct ls_output out;
    int fd;
    const char *path;
    char draft[LS_PATH_MAX]; /* Empty when writing in place. */
};

ls_error ls_new_file_open(struct ls_new_file *file, const char *path);
/* Puts the file in place, or after any failure removes the draft. */
ls_error ls_new_file_commit(struct ls_new_file *file);
void ls_new_file_abandon(struct ls_new_file *file);

#endif
