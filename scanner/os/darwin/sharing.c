#include "scanner/os/sharing.h"

#include <sys/mman.h>

#include "scanner/base/darwin/call.h"
#include "scanner/base/error.h"

/* From <sys/ulock.h>. */
int __ulock_wait(uint32_t operation, void *word, uint64_t value, uint32_t microseconds);
int __ulock_wake(uint32_t operation, void *word, uint64_t unused);
enum { COMPARE_AND_WAIT_SHARED = 3, WAKE_ALL = 0x100, KEEP_ERRNO = 0x1000000 };

ls_error ls_share_file(void *start, size_t size, int fd)
{
    long result = LS_CALL(mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0));
    return result < 0 ? ls_error_from((int)result) : NULL;
}

ls_error ls_share_segment(void *start, size_t size, int id)
{
    (void)start;
    (void)size;
    (void)id;
    return "System V memory is not supported on macOS";
}

void ls_shared_wait_while(_Atomic uint32_t *word, uint32_t value, int milliseconds)
{
    __ulock_wait(COMPARE_AND_WAIT_SHARED | KEEP_ERRNO, (void *)word, value,
                 (uint32_t)milliseconds * 1000 + 1);
}

void ls_shared_wake_all(_Atomic uint32_t *word)
{
    __ulock_wake(COMPARE_AND_WAIT_SHARED | WAKE_ALL | KEEP_ERRNO, (void *)word, 0);
}
