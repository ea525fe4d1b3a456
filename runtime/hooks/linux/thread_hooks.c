/* Notes who started each thread. The thread itself starts exactly as it would alone. */
#include <pthread.h>
#include <threads.h>

#include "runtime/explain/explain.h"
#include "runtime/hooks/linux/resource_hooks.h"
#include "runtime/resources/ranges.h"
#include "scanner/libc/glibc/own_threads.h"

/* The new thread may free the memory that its handle was stored in, unless that is this stack. */
static struct ls_range first_byte_of(const pthread_t *handle)
{
    const struct ls_thread *creator = ls_current_thread();
    uintptr_t address = creator && ls_range_has(creator->stack, (uintptr_t)handle)
                            ? *(const volatile pthread_t *)handle
                            : ls_thread_stored_at(handle);
    return address % sizeof(max_align_t) ? (struct ls_range){0}
                                         : (struct ls_range){address, address + !!address};
}

#define NOTE_THREAD(hook, handle)                                                          \
    struct ls_range range = first_byte_of(handle);                                         \
    ls_leave_with_range(LS_ENTER(hook), LS_HOOK_FRAME(), &ls_known_ranges.threads, range); \
    LS_KEEP_FRAME()

int ls_hook_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                           void *(*routine)(void *), void *argument)
{
    if (ls_explaining)
        ls_explain_before_thread();
    int error = LS_NEXT(pthread_create)(handle, attributes, routine, argument);
    if (ls_explaining)
        ls_explain_after_thread(error ? 0 : first_byte_of(handle).start);
    if (!error) {
        NOTE_THREAD(LS_HOOK_PTHREAD_CREATE, handle);
    }
    return error;
}

int ls_hook_thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    if (ls_explaining)
        ls_explain_before_thread();
    int result = LS_NEXT(thrd_create)(handle, routine, argument);
    if (ls_explaining)
        ls_explain_after_thread(result == thrd_success ? first_byte_of(handle).start : 0);
    if (result == thrd_success) {
        NOTE_THREAD(LS_HOOK_THRD_CREATE, handle);
    }
    return result;
}

LS_HOOK_EXPORT __typeof__(pthread_create) pthread_create
    __attribute__((alias("ls_hook_pthread_create")));
LS_HOOK_EXPORT __typeof__(thrd_create) thrd_create __attribute__((alias("ls_hook_thrd_create")));
