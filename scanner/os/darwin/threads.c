/* Threads as the kernel sees them. */
#include "scanner/os/threads.h"

#include <libproc.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "scanner/base/darwin/call.h"
#include "scanner/base/system.h"

/* From <sys/ulock.h>. Its public successor needs macOS 14.4. */
int __ulock_wait(uint32_t operation, void *word, uint64_t value, uint32_t microseconds);
int __ulock_wake(uint32_t operation, void *word, uint64_t unused);
enum { COMPARE_AND_WAIT = 1, WAKE_ALL = 0x100, KEEP_ERRNO = 0x1000000 };

uint64_t ls_thread_id(void)
{
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return id;
}

/* proc_pidinfo fails with 0. This gives 0 for success, or the negated errno value. */
static long ask(int process, int flavor, uint64_t about, void *answer, int size)
{
    return LS_CALL(proc_pidinfo(process, flavor, about, answer, size) == size ? 0 : -1);
}

bool ls_thread_has_ended(uint64_t id)
{
    struct proc_threadinfo info;
    return ask(ls_system_pid(), PROC_PIDTHREADID64INFO, id, &info, sizeof info) == -ESRCH;
}

const char *ls_thread_name(int process, uint64_t id, struct ls_arena *arena)
{
    struct proc_threadinfo info;
    if (ask(process, PROC_PIDTHREADID64INFO, id, &info, sizeof info))
        return "";
    return ls_arena_text(arena, info.pth_name, strnlen(info.pth_name, sizeof info.pth_name));
}

unsigned ls_processor_count(void)
{
    long count = LS_CALL(sysconf(_SC_NPROCESSORS_ONLN));
    return count > 0 ? (unsigned)count : 1;
}

void ls_wait_while(_Atomic uint32_t *word, uint32_t value, int milliseconds)
{
    /* A limit of 0 would mean none. */
    uint32_t limit = (uint32_t)ls_min((uint64_t)milliseconds * 1000 + 1, UINT32_MAX);
    __ulock_wait(COMPARE_AND_WAIT | KEEP_ERRNO, (void *)word, value, limit);
}

void ls_wake_all(_Atomic uint32_t *word)
{
    __ulock_wake(COMPARE_AND_WAIT | WAKE_ALL | KEEP_ERRNO, (void *)word, 0);
}
