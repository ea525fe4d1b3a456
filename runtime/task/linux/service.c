/* The thread is one of glibc's, so that setuid reaches it, but is taken off glibc's count of
 * threads, by which the last one knows that it must call exit. */
#include "runtime/task/service.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/close_range.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>

#include "runtime/options/settings.h"
#include "runtime/task/linux/descriptors.h"
#include "runtime/task/linux/keep_proc.h"
#include "runtime/task/task.h"
#include "scanner/base/error.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/own_threads.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/libc/glibc/texts.h"
#include "scanner/libc/threads.h"
#include "scanner/os/linux/proc.h"
#include "scanner/os/linux/sandbox.h"
#include "scanner/os/linux/signals.h"

enum {
    /* An unusual size, so that a forked child is given its parent's stack again without malloc. */
    STACK_SIZE = 268 << 10,
    LONGEST_WAIT_MS = 1000,
    WAIT_AFTER_SETUID_MS = 5,
    /* glibc keeps these two from programs: one cancels a thread, the other spreads setuid. */
    WAKE_SIGNAL = 32,
    SETUID_SIGNAL = 33,
};

#define SIGNAL_BIT(signal) (1ULL << ((signal)-1))

static struct {
    ls_error (*prepare)(void);
    void (*step)(void);
    _Atomic uint32_t is_starting;
    ls_error start_error;
    _Atomic uint64_t id;
    struct ls_range stack;
    int signals;
    bool leader_has_ended, user_is_changing, ends;
    unsigned *thread_count;
    size_t tls_size;
} service;

static int take_own_descriptors(void)
{
    bool unshared = ls_call_is_survivable(SYS_close_range, -1) &&
                    ls_syscall(SYS_close_range, ls_kept_proc() + 1, ~0U, CLOSE_RANGE_UNSHARE) == 0;
    int error = unshared ? 0 : (int)-ls_syscall(SYS_unshare, CLONE_FILES);
    if (error)
        return error;
    ls_close_all_but(-1);
    if (ls_settings.options.keep_proc)
        ls_open_proc_for_later(LS_SERVICE_TABLE);
    return 0;
}

static ls_error set_up(void)
{
    if (ls_settings.options.subprocesses)
        ls_sandbox_allow_trials();
    uint64_t all = ~0ULL;
    uint64_t awaited = SIGNAL_BIT(WAKE_SIGNAL) | SIGNAL_BIT(SETUID_SIGNAL);
    ls_set_signal_mask(SIG_SETMASK, all, NULL);
    ls_syscall(SYS_prctl, PR_SET_NAME, "leakscan");
    ls_syscall(SYS_prctl, PR_SET_KEEPCAPS, 1);
    int error = take_own_descriptors();
    if (error)
        return ls_error_from(error);
    service.signals = (int)ls_syscall(SYS_signalfd4, -1, &awaited, sizeof awaited, SFD_CLOEXEC);
    return service.signals < 0 ? ls_error_from(service.signals) : service.prepare();
}

static void *serve(void *unused)
{
    ls_error error = set_up();
    if (!error) {
        service.stack = ls_own_stack();
        service.id = ls_thread_id();
        __atomic_fetch_sub(service.thread_count, 1, __ATOMIC_SEQ_CST);
    }
    service.start_error = error;
    service.is_starting = false;
    ls_wake_all(&service.is_starting);
    if (error)
        return unused;
    for (service.ends = false; !service.ends;)
        service.step();
    /* glibc lets no thread end before it has taken part in a change of user that has begun. */
    uint64_t setuid_signal = SIGNAL_BIT(SETUID_SIGNAL);
    __atomic_fetch_add(service.thread_count, 1, __ATOMIC_SEQ_CST);
    ls_set_signal_mask(SIG_UNBLOCK, setuid_signal, NULL);
    service.stack = (struct ls_range){0};
    service.id = 0;
    return unused;
}

void ls_service_end(void)
{
    service.ends = true;
}

static void learn_glibc(void)
{
    size_t alignment = 0;
    void (*static_tls)(size_t *, size_t *) = ls_find_first("_dl_get_tls_static_info").address;
    if (static_tls)
        static_tls(&service.tls_size, &alignment);
    service.thread_count = ls_thread_count();
}

ls_error ls_service_start(ls_error (*prepare)(void), void (*step)(void))
{
    if (!service.thread_count)
        learn_glibc();
    if (!service.thread_count)
        return ls_error_from(ENOTSUP);
    service.prepare = prepare;
    service.step = step;
    service.id = 0;
    service.stack = (struct ls_range){0};
    service.leader_has_ended = false;
    service.is_starting = true;

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_SIZE + service.tls_size);
    uint64_t held = ls_signals_hold();
    __typeof__(pthread_create) *create = ls_find_in_glibc("pthread_create").address;
    int error = create(&thread, &attributes, serve, NULL);
    ls_signals_restore(held);
    pthread_attr_destroy(&attributes);
    while (!error && service.is_starting)
        ls_wait_while(&service.is_starting, true, LONGEST_WAIT_MS);
    return error ? ls_error_from(error) : service.start_error;
}

uint64_t ls_service_thread(void)
{
    return service.id;
}

struct ls_range ls_service_stack(void)
{
    return service.stack;
}

void ls_service_wake(void)
{
    if (service.id)
        ls_syscall(SYS_tgkill, ls_system_pid(), service.id, WAKE_SIGNAL);
}

int ls_signal_by_name(const char *name)
{
    name += strncmp(name, "SIG", 3) ? 0 : 3;
    for (int signal = 1; signal < WAKE_SIGNAL; signal++)
        if (ls_signal_abbreviation(signal) && !strcmp(ls_signal_abbreviation(signal), name))
            return signal;
    return 0;
}

/* Threads that end by the raw system call leave glibc's count as it was. */
static void end_if_alone(void)
{
    enum { STATE_TO_THREADS = 18, THREADS_TO_EXIT_CODE = 31 };
    char text[1024];
    ls_proc_read(text, sizeof text, "/proc/self/stat");
    const char *at = strrchr(text, ')');
    service.leader_has_ended = at && at[2] == 'Z';
    if (!service.leader_has_ended)
        return;
    ls_proc_skip(&at, STATE_TO_THREADS);
    if (ls_proc_number(&at, 10) != 2)
        return;
    ls_proc_skip(&at, THREADS_TO_EXIT_CODE);
    ls_syscall(SYS_exit_group, ls_proc_number(&at, 10) >> 8);
}

/* Capabilities belong to each thread, and glibc aborts if setuid or its like fails in some threads
 * only. So this one keeps its own through such a call, and then has just those of the first. */
static void follow_capabilities(void)
{
    if (service.leader_has_ended) {
        ls_syscall(SYS_prctl, PR_SET_KEEPCAPS, 0);
        return;
    }
    struct __user_cap_header_struct leader = {_LINUX_CAPABILITY_VERSION_3, ls_system_pid()};
    struct __user_cap_header_struct own = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct wanted[_LINUX_CAPABILITY_U32S_3] = {0};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};
    if (ls_syscall(SYS_capget, &leader, wanted) || ls_syscall(SYS_capget, &own, held) ||
        !memcmp(wanted, held, sizeof held))
        return;
    for (size_t i = 0; i < LS_COUNT_OF(held); i++) {
        wanted[i].permitted &= held[i].permitted;
        wanted[i].effective &= held[i].permitted;
        wanted[i].inheritable &= held[i].inheritable;
    }
    if (ls_call_is_survivable(SYS_capset, 0))
        ls_syscall(SYS_capset, &own, wanted);
}

static void take_signals(void)
{
    const struct timespec at_once = {0};
    uint64_t wake = SIGNAL_BIT(WAKE_SIGNAL);
    while (ls_syscall(SYS_rt_sigtimedwait, &wake, NULL, &at_once, sizeof wake) > 0)
        continue;
    uint64_t pending = 0;
    ls_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    service.user_is_changing = pending & SIGNAL_BIT(SETUID_SIGNAL);
    follow_capabilities();
    /* Unlike unblocking it, this lets in one signal only. */
    uint64_t others = ~SIGNAL_BIT(SETUID_SIGNAL);
    if (service.user_is_changing)
        ls_syscall(SYS_ppoll, NULL, 0, &at_once, &others, sizeof others);
}

void ls_service_wait(const int *descriptors, size_t count, int milliseconds)
{
    struct pollfd wanted[LS_SERVICE_MOST_DESCRIPTORS + 1] = {{service.signals, POLLIN, 0}};
    for (size_t i = 0; i < count; i++)
        wanted[i + 1] = (struct pollfd){descriptors[i], POLLIN, 0};
    long wait_ms = (long)ls_min((uint64_t)milliseconds,
                                service.user_is_changing ? WAIT_AFTER_SETUID_MS : LONGEST_WAIT_MS);
    struct timespec limit = {wait_ms / 1000, wait_ms % 1000 * 1000000};
    /* It fails at once if the program has lowered its limit on descriptors below `count`. */
    if (ls_syscall(SYS_ppoll, wanted, count + 1, &limit) < 0)
        ls_system_sleep_us(WAIT_AFTER_SETUID_MS * 1000UL);
    end_if_alone();
    take_signals();
}

int ls_service_scratch_file(void)
{
    return (int)ls_syscall(SYS_memfd_create, "leakscan", MFD_CLOEXEC);
}

int ls_service_borrow(int descriptor)
{
    if (!ls_call_is_survivable(SYS_pidfd_open, -1) || !ls_call_is_survivable(SYS_pidfd_getfd, -1))
        return -EPERM;
    int process = (int)ls_syscall(SYS_pidfd_open, ls_system_pid(), 0);
    if (process < 0)
        return process;
    int copy = (int)ls_syscall(SYS_pidfd_getfd, process, descriptor, 0);
    ls_system_close(process);
    return copy;
}
