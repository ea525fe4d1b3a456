#include "command/outside/linux/trace/captive.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "command/base/linux/blocked_call.h"
#include "command/base/must.h"
#include "command/outside/linux/trace/permission.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/proc.h"

enum { PATIENCE_MS = 5000, POLL_NS = 5000000, AT_CALL = SIGTRAP | 0x80, EVENT_SHIFT = 8 };

uint64_t ls_deadline_in(unsigned milliseconds)
{
    return ls_system_monotonic_ns() + milliseconds * 1000000ULL;
}

bool ls_thread_is_gone(pid_t id)
{
    char text[512];
    const char *state =
        ls_proc_read(text, sizeof text, "/proc/%d/stat", id) > 0 ? strrchr(text, ')') : NULL;
    return !state || !strncmp(state, ") Z", 3) || !strncmp(state, ") X", 3);
}

/* Waits a little. The end of a main thread is not announced before that of the others. */
static bool ends_silently(pid_t id)
{
    sigset_t news;
    sigemptyset(&news);
    sigaddset(&news, SIGCHLD);
    return sigtimedwait(&news, NULL, &(struct timespec){0, POLL_NS}) < 0 && ls_thread_is_gone(id);
}

/* LS_STOP_NEVER for the arrival of a signal. */
static enum ls_stop kind_of_stop(int status)
{
    if (status >> EVENT_SHIFT == PTRACE_EVENT_STOP)
        return (status & 0xff) == SIGTRAP ? LS_STOP_INTERRUPTED : LS_STOP_SUSPENDED;
    if (status >> EVENT_SHIFT)
        return LS_STOP_AT_CLONE;
    return status == AT_CALL ? LS_STOP_AT_CALL : LS_STOP_NEVER;
}

/* A stop is not collected, so that the kernel still delivers its signal if the command dies. */
enum ls_stop ls_await_stop(pid_t id, int resume, uint64_t deadline_ns)
{
    for (;;) {
        siginfo_t stop = {0};
        if (waitid(P_PID, (id_t)id, &stop, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) != 0)
            return LS_STOP_GONE;
        if (stop.si_pid ? stop.si_code != CLD_TRAPPED && stop.si_code != CLD_STOPPED
                        : ends_silently(id)) {
            waitpid(id, NULL, WNOHANG | __WALL);
            return LS_STOP_GONE;
        }
        if (!stop.si_pid && ls_system_monotonic_ns() > deadline_ns)
            return LS_STOP_NEVER;
        if (!stop.si_pid)
            continue;
        if (kind_of_stop(stop.si_status) != LS_STOP_NEVER)
            return kind_of_stop(stop.si_status);
        /* Any stop uses up an interrupt that was pending. */
        if (resume == PTRACE_CONT)
            ptrace(PTRACE_INTERRUPT, id, 0, 0);
        ptrace(resume, id, 0, (long)stop.si_status);
    }
}

static ls_error await_all(struct ls_captive *captive)
{
    uint64_t deadline = ls_deadline_in(PATIENCE_MS);
    ls_error error = NULL;
    size_t kept = 0;
    LS_FOR_EACH (thread, &captive->threads) {
        if (!thread->is_stopped) {
            enum ls_stop stop = ls_await_stop(thread->id, PTRACE_CONT, deadline);
            if (stop == LS_STOP_GONE)
                continue;
            if (stop == LS_STOP_NEVER)
                error = ls_arena_format(captive->arena,
                                        "thread %d does not stop; it may be waiting for a device, "
                                        "or be frozen",
                                        thread->id);
            captive->is_suspended |= stop == LS_STOP_SUSPENDED;
            thread->is_stopped = stop != LS_STOP_NEVER;
            if (stop == LS_STOP_INTERRUPTED)
                ls_repeat_interrupted_call(thread->id, captive->c_library);
        }
        captive->threads.items[kept++] = *thread;
    }
    captive->threads.count = kept;
    return error;
}

static ls_error seize(struct ls_captive *captive, pid_t id)
{
    if (ptrace(PTRACE_SEIZE, id, 0, PTRACE_O_TRACESYSGOOD) != 0) {
        int error = errno;
        return error == ESRCH || ls_thread_is_gone(id) ? NULL
                                                       : ls_why_not_traceable(captive, id, error);
    }
    ptrace(PTRACE_INTERRUPT, id, 0, 0);
    LS_MUST_PUSH(captive->arena, &captive->threads, (struct ls_traced_thread){.id = id});
    return NULL;
}

/* Until all are stopped, one may make another. */
static ls_error stop_all(struct ls_captive *captive)
{
    struct ls_map met = {0};
    LS_FOR_EACH (thread, &captive->threads)
        ls_map_put(&met, captive->arena, (uint64_t)thread->id, 0);
    for (size_t before = SIZE_MAX; before != met.count;) {
        ls_error error = NULL;
        ls_thread_ids ids = ls_captive_list_threads(captive);
        before = met.count;
        LS_FOR_EACH (id, &ids) {
            if (!error && ls_map_get(&met, (uint64_t)*id) == LS_NONE) {
                ls_map_put(&met, captive->arena, (uint64_t)*id, 0);
                error = seize(captive, *id);
            }
        }
        ls_error late = await_all(captive);
        if (error || late)
            return error ? error : late;
    }
    if (!captive->threads.count)
        return "it has ended";
    captive->living = captive->threads.items->id;
    return NULL;
}

ls_error ls_captive_stop(struct ls_captive *captive, pid_t id)
{
    if (!captive->holds_signals) {
        sigset_t all;
        sigfillset(&all);
        sigdelset(&all, SIGSEGV);
        sigprocmask(SIG_BLOCK, &all, &captive->usual_signals);
        captive->holds_signals = true;
        captive->is_suspended = false;
    }
    if (!id)
        return stop_all(captive);
    ls_error error = seize(captive, id);
    return error ? error : await_all(captive);
}

ls_error ls_captive_nudge(struct ls_captive *captive, uint64_t microseconds)
{
    prctl(PR_SET_TIMERSLACK, 1);
    LS_FOR_EACH (thread, &captive->threads) {
        if (!thread->is_settled) {
            ptrace(PTRACE_CONT, thread->id, 0, 0);
            thread->is_stopped = false;
        }
    }
    ls_system_sleep_us(microseconds);
    LS_FOR_EACH (thread, &captive->threads)
        if (!thread->is_stopped)
            ptrace(PTRACE_INTERRUPT, thread->id, 0, 0);
    return await_all(captive);
}

void ls_captive_release(struct ls_captive *captive)
{
    LS_FOR_EACH (thread, &captive->threads)
        if (ptrace(PTRACE_DETACH, thread->id, 0, 0) != 0)
            waitpid(thread->id, NULL, WNOHANG | __WALL);
    captive->threads.count = 0;
    if (captive->holds_signals)
        sigprocmask(SIG_SETMASK, &captive->usual_signals, NULL);
    captive->holds_signals = false;
}
