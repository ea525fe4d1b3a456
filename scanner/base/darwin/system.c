#include "scanner/base/system.h"

#include <fcntl.h>
#include <mach/vm_page_size.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "scanner/base/darwin/call.h"

size_t ls_page_size(void)
{
    return vm_page_size;
}

static void *map(size_t size, int protection, int flags, int fd)
{
    long start = LS_CALL(mmap(NULL, size, protection, flags, fd, 0));
    return start < 0 ? NULL : (void *)start;
}

void *ls_system_map(size_t size, bool shared)
{
    return map(size, PROT_READ | PROT_WRITE, MAP_ANON | (shared ? MAP_SHARED : MAP_PRIVATE), -1);
}

const void *ls_system_map_file(int fd, size_t size)
{
    return map(size, PROT_READ, MAP_PRIVATE, fd);
}

void ls_system_unmap(void *start, size_t size)
{
    LS_CALL(munmap(start, size));
}

void ls_system_discard(void *start, size_t size)
{
    LS_CALL(madvise(start, size, MADV_FREE));
}

/* Large pages can be had only when mapping, and only on Intel. */
void ls_system_prefer_large_pages(void *start, size_t size)
{
    (void)start;
    (void)size;
}

int ls_system_open(const char *path, int flags, int mode)
{
    return (int)LS_PERSIST(open(path, flags | O_CLOEXEC | O_NOCTTY, mode));
}

int ls_system_close(int fd)
{
    return (int)LS_CALL(close(fd));
}

/* The usual limit is 256 descriptors. */
int ls_system_spare_descriptor(int fd)
{
    int lowest = (int)ls_min((uint64_t)getdtablesize(), 1024) * 7 / 8;
    long spare = LS_CALL(fcntl(fd, F_DUPFD_CLOEXEC, lowest));
    return (int)(spare >= 0 ? spare : LS_CALL(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
}

/* Longer transfers are refused outright. */
long ls_system_read(int fd, void *buffer, size_t size)
{
    return LS_PERSIST(read(fd, buffer, ls_min(size, INT32_MAX)));
}

long ls_system_write(int fd, const void *data, size_t size)
{
    return LS_PERSIST(write(fd, data, ls_min(size, INT32_MAX)));
}

int ls_system_await_writable(int fd, int milliseconds)
{
    struct pollfd wanted = {.fd = fd, .events = POLLOUT};
    long result = LS_PERSIST(poll(&wanted, 1, milliseconds));
    /* poll answers at once for a device, such as a terminal. */
    if (wanted.revents & POLLNVAL)
        ls_system_sleep_us(1000);
    return (int)result;
}

int ls_system_rename(const char *from, const char *to)
{
    return (int)LS_CALL(rename(from, to));
}

int ls_system_unlink(const char *path)
{
    return (int)LS_CALL(unlink(path));
}

/* getcwd may allocate. */
int ls_system_working_directory(char *buffer, size_t size)
{
    char path[MAXPATHLEN];
    int fd = ls_system_open(".", O_RDONLY, 0);
    if (fd < 0)
        return fd;
    int error = (int)LS_CALL(fcntl(fd, F_GETPATH, path));
    ls_system_close(fd);
    return error || strlcpy(buffer, path, size) < size ? error : -ERANGE;
}

bool ls_system_is_terminal(int fd)
{
    struct termios settings;
    return LS_CALL(ioctl(fd, TIOCGETA, &settings)) == 0;
}

static int describe(long result, const struct stat *raw, struct ls_file_status *status)
{
    *status = (struct ls_file_status){.kind = ls_file_kind_of(raw->st_mode),
                                      .device = (uint32_t)raw->st_dev,
                                      .inode = raw->st_ino,
                                      .size = (uint64_t)raw->st_size,
                                      .links = raw->st_nlink,
                                      .owner = raw->st_uid};
    return (int)result;
}

int ls_system_status(int fd, struct ls_file_status *status)
{
    struct stat raw = {0};
    return describe(LS_CALL(fstat(fd, &raw)), &raw, status);
}

int ls_system_path_status(const char *path, struct ls_file_status *status)
{
    struct stat raw = {0};
    return describe(LS_CALL(lstat(path, &raw)), &raw, status);
}

int ls_system_pid(void)
{
    return getpid();
}

uint32_t ls_system_user(void)
{
    return geteuid();
}

uint64_t ls_system_monotonic_ns(void)
{
    return clock_gettime_nsec_np(CLOCK_UPTIME_RAW);
}

uint64_t ls_system_unix_time(void)
{
    return clock_gettime_nsec_np(CLOCK_REALTIME) / 1000000000;
}

void ls_system_yield(void)
{
    sched_yield();
}

void ls_system_sleep_us(uint64_t microseconds)
{
    LS_CALL(usleep((useconds_t)ls_min(microseconds, UINT32_MAX)));
}

/* strerror allocates. */
const char *ls_system_error_text(int error)
{
    int number = error < 0 ? -error : error;
    return number < sys_nerr ? sys_errlist[number] : "unknown error";
}
