#include "scanner/os/kernel_held.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/proc.h"

struct reader {
    struct ls_kernel_held *held;
    struct ls_arena *arena;
    char folder[64];
};

static void read_line(void *context, const char *line)
{
    static const struct {
        const char *before;
        unsigned base;
    } forms[] = {
        {" data:", 16},     /* epoll: "tfd: 5 events: 19 data: 55d0c8e011f4 pos:0" */
        {"user_data=", 10}, /* io_uring: a result for which the ring had no room. */
        {": 0x", 16},       /* io_uring: a registered buffer. */
    };
    struct reader *reader = context;
    /* A timer: "signal: 14/000055d0c8e011f4" */
    const char *at = strncmp(line, "signal:", 7) ? NULL : strchr(line, '/');
    if (at++)
        LS_PUSH(reader->arena, &reader->held->words, ls_proc_number(&at, 16));
    for (size_t i = 0; i < LS_COUNT_OF(forms); i++) {
        if ((at = strstr(line, forms[i].before))) {
            at += strlen(forms[i].before);
            LS_PUSH(reader->arena, &reader->held->words, ls_proc_number(&at, forms[i].base));
        }
    }
}

static int read_file(struct reader *reader, const char *path)
{
    int fd = ls_system_open(path, O_RDONLY, 0);
    if (fd < 0)
        return fd;
    ls_proc_each_line(fd, read_line, reader);
    return ls_system_close(fd);
}

static int read_descriptor(struct reader *reader, int folder, const char *number)
{
    char target[32] = "", path[96];
    long length = ls_syscall(SYS_readlinkat, folder, number, target, sizeof target - 1);
    if (length == -ENOENT || length == -ENAMETOOLONG)
        return 0;
    /* One whose kind is withheld may be of any. */
    reader->held->has_pager |= length < 0 || !strcmp(target, "anon_inode:[userfaultfd]");
    if (length >= 0 && strcmp(target, "anon_inode:[eventpoll]") != 0 &&
        strcmp(target, "anon_inode:[io_uring]") != 0)
        return 0;
    ls_format(path, sizeof path, "%s/fdinfo/%s", reader->folder, number);
    return read_file(reader, path);
}

static int read_descriptors(struct reader *reader, int folder)
{
    _Alignas(struct dirent64) char entries[8192];
    long size;
    while ((size = ls_syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            const char *name = ((struct dirent64 *)(entries + at))->d_name;
            int error = *name == '.' ? 0 : read_descriptor(reader, folder, name);
            if (error)
                return error;
        }
    }
    return (int)size;
}

ls_error ls_kernel_held_read(struct ls_kernel_held *held, int process, uint64_t thread,
                             struct ls_arena *arena)
{
    struct reader reader = {.held = held, .arena = arena};
    char path[96];
    *held = (struct ls_kernel_held){0};
    /* Not every kernel has this file. */
    const char *home = process ? ls_arena_format(arena, "/proc/%d", process) : "/proc/self";
    ls_format(path, sizeof path, "%s/timers", home);
    read_file(&reader, path);

    if (thread)
        ls_format(reader.folder, sizeof reader.folder, "%s/task/%lu", home, thread);
    else
        ls_format(reader.folder, sizeof reader.folder, "/proc/thread-self");
    ls_format(path, sizeof path, "%s/fd", reader.folder);
    int folder = ls_system_open(path, O_RDONLY, 0);
    int error = folder < 0 ? folder : read_descriptors(&reader, folder);
    if (folder >= 0)
        ls_system_close(folder);
    return ls_error_from(error);
}
