/* The changed argument also tells a later stop that it has met the same wait, not the next. */
#include "runtime/stop/linux/time_limits.h"

#include <time.h>

#include "scanner/base/linux/recent_calls.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/os/threads.h"

#define MILLISECOND 1000000ULL
#define SECOND (1000 * MILLISECOND)

/* It goes in the half of the register that the kernel ignores. */
enum { SAME_WAIT = 0x6c65616b, MARK_SHIFT = 32 };

struct wait {
    uint64_t deadline;
    struct timespec left;
};

static __thread struct wait own_wait __attribute__((tls_model("initial-exec")));

static uint64_t time_left(struct wait *wait, bool is_new, uint64_t asked)
{
    uint64_t now = ls_system_monotonic_ns();
    if (is_new)
        wait->deadline = now + asked;
    return wait->deadline > now ? wait->deadline - now : 0;
}

static void keep_milliseconds(struct wait *wait, uintptr_t *argument)
{
    if ((int)*argument <= 0)
        return;
    uint64_t left =
        time_left(wait, *argument >> MARK_SHIFT != SAME_WAIT, (uint32_t)*argument * MILLISECOND);
    *argument = (uintptr_t)SAME_WAIT << MARK_SHIFT | (left + MILLISECOND - 1) / MILLISECOND;
}

/* `rest` is where the kernel has just stored the time that is left, or 0. */
static void keep_timespec(struct wait *wait, uintptr_t *argument, uintptr_t rest)
{
    const struct timespec *asked = (const struct timespec *)(rest ? rest : *argument);
    if (!asked || asked->tv_sec > INT32_MAX)
        return;
    uint64_t left = time_left(wait, *argument != (uintptr_t)&wait->left,
                              (uint64_t)asked->tv_sec * SECOND + (uint64_t)asked->tv_nsec);
    wait->left = (struct timespec){(time_t)(left / SECOND), (long)(left % SECOND)};
    *argument = (uintptr_t)&wait->left;
}

void ls_keep_time_limit(struct ls_interrupted_call *call)
{
    /* A call that is inlined elsewhere may count on its registers being kept. */
    if (!call->thread_pointer || !ls_is_in_libc(call->pc))
        return;
    struct wait *wait =
        (struct wait *)((uintptr_t)&own_wait - ls_thread_pointer() + call->thread_pointer);
    uintptr_t *arguments = call->arguments;
    switch (call->number) {
#ifdef SYS_poll /* Newer processors have only the successors of these two. */
    case SYS_poll:
        keep_milliseconds(wait, &arguments[2]);
        break;
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        keep_milliseconds(wait, &arguments[3]);
        break;
    case SYS_epoll_pwait2:
    case SYS_semtimedop:
        keep_timespec(wait, &arguments[3], 0);
        break;
    case SYS_rt_sigtimedwait:
        keep_timespec(wait, &arguments[2], 0);
        break;
    case SYS_clock_nanosleep:
        if ((uint32_t)arguments[0] <= CLOCK_MONOTONIC && !(arguments[1] & TIMER_ABSTIME))
            keep_timespec(wait, &arguments[2], arguments[3]);
        break;
    default:
        break;
    }
}
