/* The calls after which touching a page may fault or block. Recording touches the pages of recycled
 * blocks and of the calling thread's stack, so it must know of them. */
#include <linux/userfaultfd.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "hook_support.h"
#include "runtime/record/clearing.h"
#include "runtime/threads/thread.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/memory.h"

enum { INSTALL_GUARD = 102 };

static void note_guard(uintptr_t start, size_t size)
{
    if (ls_runtime.mode != LS_RECORDING)
        return;
    struct ls_range range = {start, start + size};
    ls_avoid_touching(range);

    /* Fibers are cut from a local array, and unwinding one can lead into the next one's guard. */
    struct ls_thread *thread = ls_thread_claim();
    if (thread && ls_range_has(thread->stack, start) &&
        start > (uintptr_t)__builtin_frame_address(0) && !thread->stack_has_guards) {
        thread->stack_has_guards = true;
        ls_runtime.unloads++;
    }
}

static int protected(int result, const void *start, size_t size, int protection)
{
    if (!result && !(protection & PROT_WRITE))
        note_guard((uintptr_t)start, size);
    return result;
}

LS_HOOK_EXPORT int mprotect(void *start, size_t size, int protection)
{
    return protected(LS_NEXT(mprotect)(start, size, protection), start, size, protection);
}

LS_HOOK_EXPORT int pkey_mprotect(void *start, size_t size, int protection, int key)
{
    return protected(LS_NEXT(pkey_mprotect)(start, size, protection, key), start, size,
                     key > 0 ? PROT_NONE : protection);
}

LS_HOOK_EXPORT int madvise(void *start, size_t size, int advice)
{
    int result = LS_NEXT(madvise)(start, size, advice);
    if (!result && advice == INSTALL_GUARD)
        note_guard((uintptr_t)start, size);
    return result;
}

LS_HOOK_EXPORT int ioctl(int fd, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    int result = LS_NEXT(ioctl)(fd, request, argument);
    if (!result && (unsigned)request == UFFDIO_REGISTER) {
        const struct uffdio_register *registered = argument;
        note_guard(registered->range.start, registered->range.len);
    }
    return result;
}

/* Our memory is not the program's to lock: it would count against its limit. */
LS_HOOK_EXPORT int mlockall(int flags)
{
    if (flags & MCL_CURRENT)
        ls_memory_trim();
    int result = LS_NEXT(mlockall)(flags);
    struct ls_range mapping;
    for (size_t cursor = 0; !result && ls_memory_next_mapping(&cursor, &mapping);)
        ls_syscall(SYS_munlock, mapping.start, mapping.end - mapping.start);
    return result;
}
