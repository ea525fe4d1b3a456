#include "scanner/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "scanner/base/linux/proc_root.h"
#include "scanner/base/linux/syscall.h"

size_t ls_page_size(void)
{
    return (size_t)getpagesize();
}

/* After mlockall(MCL_FUTURE) a new mapping is filled at once, and counts against the program's
 * limit. One that cannot be read is not filled, and the kernel will not discard locked pages. */
static long reserve_unlocked(size_t size, int flags)
{
    long start = ls_syscall(SYS_mmap, 0, size, PROT_NONE, flags, -1, 0);
    if (!ls_syscall_failed(start) && ls_syscall(SYS_madvise, start, 1, MADV_DONTNEED) == -EINVAL)
        ls_syscall(SYS_munlock, start, size);
    return start;
}

void *ls_system_map(size_t size, bool shared)
{
    int flags = MAP_ANONYMOUS | MAP_NORESERVE | (shared ? MAP_SHARED : MAP_PRIVATE);
    long start = reserve_unlocked(size, flags);
    if (start == -EAGAIN && !shared) {
        /* It is over that limit, but a mapping that is no longer locked may grow. */
        long page = reserve_unlocked(1, flags);
        if (ls_syscall_failed(page))
            return NULL;
        start = ls_syscall(SYS_mremap, page, 1, size, MREMAP_MAYMOVE);
        if (ls_syscall_failed(start))
            ls_system_unmap((void *)page, 1);
    }
    if (ls_syscall_failed(start))
        return NULL;
    if (ls_syscall(SYS_mprotect, start, size, PROT_READ | PROT_WRITE) == 0)
        return (void *)start;
    ls_system_unmap((void *)start, size);
    return NULL;
}

void ls_system_unmap(void *start, size_t size)
{
    ls_syscall(SYS_munmap, start, size);
}

void ls_system_discard(void *start, size_t size)
{
    ls_syscall(SYS_madvise, start, size, MADV_DONTNEED);
}

void ls_system_prefer_large_pages(void *start, size_t size)
{
    ls_syscall(SYS_madvise, start, size, MADV_HUGEPAGE);
}

int ls_system_open(const char *path, int flags, int mode)
{
    flags |= O_CLOEXEC | O_NOCTTY;
    int fd = (int)ls_syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    int kept = fd == -ENOENT || fd == -EACCES ? ls_open_in_kept_proc(path, flags) : -ENOENT;
    return kept == -ENOENT ? fd : kept;
}

int ls_system_close(int fd)
{
    return (int)ls_syscall(SYS_close, fd);
}

int ls_system_spare_descriptor(int fd)
{
    long result = -EINVAL;
    for (int lowest = 1000; lowest > 2 && (result == -EINVAL || result == -EMFILE); lowest /= 2)
        result = ls_syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, lowest);
    return (int)result;
}

static long transfer(long number, int fd, const void *data, size_t size)
{
    long result;
    do
        result = ls_syscall(number, fd, data, size);
    while (result == -EINTR);
    return result;
}

long ls_system_read(int fd, void *buffer, size_t size)
{
    return transfer(SYS_read, fd, buffer, size);
}

long ls_system_write(int fd, const void *data, size_t size)
{
    return transfer(SYS_write, fd, data, size);
}

int ls_system_await_writable(int fd, int milliseconds)
{
    struct pollfd wanted = {.fd = fd, .events = POLLOUT};
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    long result;
    do
        result = ls_syscall(SYS_ppoll, &wanted, 1, &limit);
    while (result == -EINTR);
    return (int)result;
}

int ls_system_rename(const char *from, const char *to)
{
    return (int)ls_syscall(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to);
}

int ls_system_unlink(const char *path)
{
    return (int)ls_syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}

int ls_system_working_directory(char *buffer, size_t size)
{
    long result = ls_syscall(SYS_getcwd, buffer, size);
    return result < 0 ? (int)result : 0;
}

bool ls_system_is_terminal(int fd)
{
    struct termios settings;
    return ls_syscall(SYS_ioctl, fd, TCGETS, &settings) == 0;
}

const void *ls_system_map_file(int fd, size_t size)
{
    long result = ls_syscall(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, fd, 0);
    return ls_syscall_failed(result) ? NULL : (const void *)result;
}

static int status_at(int fd, const char *path, int flags, struct ls_file_status *status)
{
    struct stat raw = {0};
    int result = (int)ls_syscall(SYS_newfstatat, fd, path, &raw, flags);
    *status = (struct ls_file_status){.kind = ls_file_kind_of(raw.st_mode),
                                      .device = raw.st_dev,
                                      .inode = raw.st_ino,
                                      .size = (uint64_t)raw.st_size,
                                      .links = raw.st_nlink,
                                      .owner = raw.st_uid};
    return result;
}

int ls_system_status(int fd, struct ls_file_status *status)
{
    return status_at(fd, "", AT_EMPTY_PATH, status);
}

int ls_system_path_status(const char *path, struct ls_file_status *status)
{
    return status_at(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, status);
}

int ls_system_pid(void)
{
    return (int)ls_syscall(SYS_getpid);
}

uint32_t ls_system_user(void)
{
    return (uint32_t)ls_syscall(SYS_geteuid);
}

static struct timespec read_clock(clockid_t clock)
{
    struct timespec now = {0};
    ls_syscall(SYS_clock_gettime, clock, &now);
    return now;
}

uint64_t ls_system_monotonic_ns(void)
{
    struct timespec now = read_clock(CLOCK_MONOTONIC);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t ls_system_unix_time(void)
{
    return (uint64_t)read_clock(CLOCK_REALTIME).tv_sec;
}

void ls_system_yield(void)
{
    ls_syscall(SYS_sched_yield);
}

void ls_system_sleep_us(uint64_t microseconds)
{
    struct timespec span = {(time_t)(microseconds / 1000000),
                            (long)(microseconds % 1000000) * 1000};
    ls_syscall(SYS_nanosleep, &span, NULL);
}
