/* The system calls that portable code needs. None allocates, takes a lock, changes errno or is a
 * cancellation point. Unless stated, a failure returns the negated errno value. */
#ifndef LS_BASE_SYSTEM_H
#define LS_BASE_SYSTEM_H

#include "scanner/base/common.h"

size_t ls_page_size(void);

/* Zeroed pages, or NULL. Use ls_memory_map() instead, which keeps them out of the roots. */
void *ls_system_map(size_t size, bool shared);
void ls_system_unmap(void *start, size_t size);
/* Gives the pages back but keeps the addresses. Their contents are unspecified afterwards. */
void ls_system_discard(void *start, size_t size);
/* Asks for large pages, which make faults and snapshots cheaper. Only a hint. */
void ls_system_prefer_large_pages(void *start, size_t size);

/* open(2)'s flags; the descriptor is always close-on-exec. */
int ls_system_open(const char *path, int flags, int mode);
int ls_system_close(int fd);
/* A close-on-exec duplicate, on a number so high that the program is unlikely to want it. */
int ls_system_spare_descriptor(int fd);
/* Both retry when interrupted, and may transfer less than `size`. */
long ls_system_read(int fd, void *buffer, size_t size);
long ls_system_write(int fd, const void *data, size_t size);
/* Waits until `fd` can be written. Returns 1, or 0 when the time is up. */
int ls_system_await_writable(int fd, int milliseconds);
int ls_system_rename(const char *from, const char *to);
int ls_system_unlink(const char *path);
int ls_system_working_directory(char *buffer, size_t size);
bool ls_system_is_terminal(int fd);
/* The first `size` bytes of a file, read-only, or NULL. */
const void *ls_system_map_file(int fd, size_t size);

enum ls_file_kind { LS_FILE_REGULAR, LS_FILE_DIRECTORY, LS_FILE_LINK, LS_FILE_PIPE, LS_FILE_OTHER };

/* From st_mode. */
enum ls_file_kind ls_file_kind_of(unsigned mode);

struct ls_file_status {
    enum ls_file_kind kind; /* Sockets count as pipes. */
    uint64_t device, inode, size, links;
    uint32_t owner;
};

int ls_system_status(int fd, struct ls_file_status *status);
/* Describes a symbolic link itself, not its target. */
int ls_system_path_status(const char *path, struct ls_file_status *status);

int ls_system_pid(void);
uint32_t ls_system_user(void);
uint64_t ls_system_monotonic_ns(void);
uint64_t ls_system_unix_time(void);
void ls_system_yield(void);
void ls_system_sleep_us(uint64_t microseconds);

/* Words for an errno value of either sign. */
const char *ls_system_error_text(int error);

#endif
