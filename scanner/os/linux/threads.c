/* Threads as the kernel sees them. */
#include "scanner/os/threads.h"

#include <errno.h>
#include <linux/futex.h>
#include <time.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/proc.h"

uint64_t ls_thread_id(void)
{
    return (uint64_t)ls_syscall(SYS_gettid);
}

uintptr_t ls_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

bool ls_thread_has_ended(uint64_t id)
{
    return ls_syscall(SYS_tgkill, ls_system_pid(), id, 0) == -ESRCH;
}

const char *ls_thread_name(int process, uint64_t id, struct ls_arena *arena)
{
    char name[64];
    long length = ls_proc_read(name, sizeof name, "/proc/%d/task/%lu/comm", process, id);
    /* The kernel adds a newline, and the name may have others. */
    return ls_arena_text(arena, name, length > 0 ? (size_t)length - 1 : 0);
}

unsigned ls_processor_count(void)
{
    uint64_t allowed[16] = {0};
    unsigned count = 0;
    ls_syscall(SYS_sched_getaffinity, 0, sizeof allowed, allowed);
    for (size_t i = 0; i < LS_COUNT_OF(allowed); i++)
        count += (unsigned)__builtin_popcountll(allowed[i]);
    return count ? count : 1;
}

/* Not private futexes: the kernel's wake-up at the end of a thread is not. */
void ls_wait_while(_Atomic uint32_t *word, uint32_t value, int milliseconds)
{
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    ls_syscall(SYS_futex, word, FUTEX_WAIT, value, &limit);
}

void ls_wake_all(_Atomic uint32_t *word)
{
    ls_syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}
