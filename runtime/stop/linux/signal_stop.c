/* The signal is the one with which glibc broadcasts setuid. No program can block, catch or wait
 * for it through glibc, every thread that glibc starts leaves it open, and debuggers pass it on. */
#include "runtime/stop/linux/signal_stop.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "runtime/stop/linux/wrappers.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/signals.h"
#include "scanner/os/threads.h"

enum { STOP_SIGNAL = 33, OUR_MARK = 0x6c65616b, ROUND_SHIFT = 48, RECHECK_MS = 1000 };

/* The kernel copies this much of a queued signal's information. qemu drops `error`. */
struct request {
    int signal, error, code, padding;
    int mark, call_number;
    uintptr_t first_argument, sp, pc;
};

static_assert(sizeof(struct request) <= 48, "the kernel drops the rest");

static struct ls_kernel_action glibc_action;
/* Odd while threads are to park. */
static _Atomic uint32_t round_number;
/* The latest parked thread, under the round's number so that a latecomer cannot join the next. */
static _Atomic uint64_t parked;
static _Atomic uint64_t release_time;

static uint64_t tag_of(uint32_t round)
{
    return (uint64_t)round << ROUND_SHIFT;
}

static const struct ls_parked_thread *thread_in(uint64_t head)
{
    return (const struct ls_parked_thread *)(head & ((1ULL << ROUND_SHIFT) - 1));
}

static void end_round(uint32_t round)
{
    if (round % 2 && atomic_compare_exchange_strong(&round_number, &round, round + 1))
        ls_wake_all(&round_number);
}

static void park(const ucontext_t *context)
{
    uint32_t round = round_number;
    struct ls_parked_thread self = {NULL, ls_thread_id(), ls_thread_pointer(), context};
    uint64_t head = parked;
    do {
        if (round % 2 == 0 || head >> ROUND_SHIFT != tag_of(round) >> ROUND_SHIFT)
            return;
        self.earlier = thread_in(head);
    } while (!atomic_compare_exchange_weak(&parked, &head, tag_of(round) | (uintptr_t)&self));
    while (round_number == round) {
        ls_wait_while(&round_number, round, RECHECK_MS);
        if (ls_system_monotonic_ns() > release_time)
            end_round(round);
    }
}

static void handle(int signal, siginfo_t *information, void *context)
{
    struct request request;
    memcpy(&request, information, sizeof request);
    if (request.code != SI_TIMER || request.mark != OUR_MARK) {
        if ((uintptr_t)glibc_action.handler > (uintptr_t)SIG_IGN)
            glibc_action.handler(signal, information, context);
        return;
    }
    park(context);
    ls_restart_signalled(context,
                         &(struct ls_blocked_call){request.call_number, request.first_argument,
                                                   request.sp, request.pc});
}

void ls_signal_stop_install(void)
{
    /* glibc installs its handler along with the first thread. Without one there is nobody to stop,
     * and no return trampoline to borrow. */
    struct ls_kernel_action action = {0};
    ls_syscall(SYS_rt_sigaction, STOP_SIGNAL, NULL, &action, sizeof action.mask);
    if (action.handler == handle || (uintptr_t)action.handler <= (uintptr_t)SIG_IGN)
        return;
    ls_learn_wrappers();
    glibc_action = action;
    action.handler = handle;
    action.mask = ~0ULL;
    ls_syscall(SYS_rt_sigaction, STOP_SIGNAL, &action, NULL, sizeof action.mask);
}

int ls_signal_stop_ask(int process, uint64_t id, bool sleeps)
{
    /* Without our handler the signal would end the process. */
    if (!glibc_action.handler)
        return -ENOTSUP;
    if (round_number % 2 == 0) {
        parked = tag_of(round_number + 1);
        release_time = UINT64_MAX;
        round_number++;
    }
    siginfo_t information = {0};
    struct ls_blocked_call seen = ls_blocked_call_of(process, id);
    if (seen.number == LS_NOT_BLOCKED && sleeps)
        seen.number = LS_BLOCKED_IN_SOMETHING;
    /* exec discards the pending signals of timers. Any other would end the new program. */
    struct request request = {STOP_SIGNAL,         0,       SI_TIMER, 0, OUR_MARK, (int)seen.number,
                              seen.first_argument, seen.sp, seen.pc};
    memcpy(&information, &request, sizeof request);
    return (int)ls_syscall(SYS_rt_tgsigqueueinfo, process, id, STOP_SIGNAL, &information);
}

const struct ls_parked_thread *ls_signal_stop_latest(void)
{
    return round_number % 2 ? thread_in(parked) : NULL;
}

void ls_signal_stop_release(void)
{
    end_round(round_number);
}

void ls_signal_stop_release_after(int milliseconds)
{
    release_time = ls_system_monotonic_ns() + (uint64_t)milliseconds * 1000000;
}
