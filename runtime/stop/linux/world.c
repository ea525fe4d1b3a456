/* Each thread is traced if it can be, which leaves its system calls undisturbed, and signalled if
 * not. The list is read again until it holds no new thread: only a running thread can start one. */
#include "runtime/stop/world.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "runtime/stop/linux/signal_stop.h"
#include "runtime/task/service.h"
#include "runtime/task/task.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/map.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/auxv.h"
#include "scanner/os/linux/emulator.h"
#include "scanner/os/linux/proc.h"
#include "scanner/os/linux/registers.h"
#include "scanner/os/linux/sandbox.h"
#include "scanner/pages/mappings.h"

enum how { GONE, TRACING, SIGNALLED, TRACED, PARKED };

/* In a task's flags: it is the kernel's, such as an io_uring worker, and runs no user code. */
enum { KERNEL_WORKER = 0x10 };
enum { QUICK_POLLS = 200, POLL_US = 50, POLLS_PER_ROLL_CALL = 20 };
enum {
    RETIREMENT_MS = 5000,
    LEAST_SIGNAL_FRAME = 4 << 10,
    HANDLER_ROOM = 4 << 10,
    SMALLEST_PAGE = 4096
};

struct stop {
    struct ls_world *world;
    struct ls_arena *arena;
    struct ls_map index_by_id;
    LS_VECTOR(struct ls_blocked_call) calls; /* By the same index. */
    size_t waiting, listed;
    enum { UNASKED, MAY_TRACE, MUST_NOT_TRACE } tracing;
    const struct ls_parked_thread *last_seen;
    ls_error problem;
};

enum activity { NO_USER_CODE, RUNNABLE, BLOCKED, SUSPENDED };

static enum activity activity_of(int process, uint64_t id)
{
    char text[512];
    long length = ls_proc_read(text, sizeof text, "/proc/%d/task/%lu/stat", process, id);
    const char *at = strrchr(text, ')');
    if (!at)
        return length == -ENOENT || length == -ESRCH ? NO_USER_CODE : BLOCKED;
    char state = at[2];
    ls_proc_skip(&at, 7);
    if (state == 'Z' || state == 'X' || (ls_proc_number(&at, 10) & KERNEL_WORKER))
        return NO_USER_CODE;
    if (state == 'T')
        return SUSPENDED;
    return state == 'R' ? RUNNABLE : BLOCKED;
}

static bool may_trace(struct stop *stop)
{
    if (stop->tracing == UNASKED)
        stop->tracing = stop->world->method != LS_STOP_SIGNALS && ls_task_is_separate() &&
                                ls_call_is_survivable(SYS_ptrace, PTRACE_SEIZE)
                            ? MAY_TRACE
                            : MUST_NOT_TRACE;
    return stop->tracing == MAY_TRACE;
}

static enum how ask_to_stop(struct stop *stop, uint64_t id)
{
    const struct ls_world *world = stop->world;
    long error = -EPERM;
    if (may_trace(stop)) {
        error = ls_syscall(SYS_ptrace, PTRACE_SEIZE, id, 0, 0);
        if (!error && ls_stop_forgets_call)
            stop->calls.items[stop->calls.count - 1] = ls_blocked_call_of(world->process, id);
        /* It is ours already if an earlier attempt gave up waiting for it. */
        if (!ls_syscall(SYS_ptrace, PTRACE_INTERRUPT, id, 0, 0) || !error)
            return TRACING;
    }
    enum activity activity = activity_of(world->process, id);
    if (activity == NO_USER_CODE)
        return GONE;
    if (world->method != LS_STOP_PTRACE)
        error = ls_signal_stop_ask(world->process, id, activity == BLOCKED);
    if (error && error != -ESRCH)
        stop->problem = ls_arena_format(stop->arena, "cannot stop thread %lu: %s", id,
                                        ls_system_error_text((int)error));
    return error ? GONE : SIGNALLED;
}

/* Returns whether the list differs from the last. One without news is not proof enough: the kernel
 * skips a thread when another ends during the reading. */
static bool ask_new_threads(struct stop *stop, int folder)
{
    _Alignas(struct dirent64) char entries[8192];
    size_t before = stop->world->threads.count;
    size_t listed_before = stop->listed;
    stop->listed = 0;
    long size = ls_syscall(SYS_lseek, folder, 0, SEEK_SET);
    while (size >= 0 && (size = ls_syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            const char *name = ((struct dirent64 *)(entries + at))->d_name;
            uint64_t id = ls_proc_number(&name, 10);
            uint32_t index = (uint32_t)stop->world->threads.count;
            stop->listed += id != 0;
            if (!id || id == stop->world->caller || id == ls_service_thread() ||
                ls_map_get(&stop->index_by_id, id) != LS_NONE ||
                !LS_RESERVE(stop->arena, &stop->world->threads, 1) ||
                !LS_RESERVE(stop->arena, &stop->calls, 1) ||
                !ls_map_put(&stop->index_by_id, stop->arena, id, index))
                continue;
            LS_PUSH(stop->arena, &stop->calls, (struct ls_blocked_call){.number = LS_NOT_BLOCKED});
            bool is_emulators = stop->listed == 2 && !ls_task_is_separate() &&
                                ls_emulator_owns_second_thread(stop->world->process, id);
            enum how how = is_emulators ? GONE : ask_to_stop(stop, id);
            LS_PUSH(stop->arena, &stop->world->threads,
                    (struct ls_stopped_thread){.id = id, .how = (int)how});
            stop->waiting += how != GONE;
        }
    }
    if (size < 0)
        stop->problem = ls_arena_format(stop->arena, "cannot list the threads: %s",
                                        ls_system_error_text((int)size));
    return stop->world->threads.count != before || stop->listed != listed_before;
}

static struct ls_stopped_thread *thread_by_id(const struct stop *stop, uint64_t id)
{
    uint32_t index = ls_map_get(&stop->index_by_id, id);
    return index == LS_NONE ? NULL : &stop->world->threads.items[index];
}

static void settle(struct stop *stop, struct ls_stopped_thread *thread, enum how how)
{
    stop->waiting -= thread->how == TRACING || thread->how == SIGNALLED;
    thread->how = (int)how;
}

static void collect_traced(struct stop *stop)
{
    int status = 0;
    for (long id; ls_task_is_separate() &&
                  (id = ls_syscall(SYS_wait4, -1, &status, __WALL | WNOHANG, NULL)) > 0;) {
        struct ls_stopped_thread *thread = thread_by_id(stop, (uint64_t)id);
        if (!thread)
            continue;
        settle(stop, thread, WIFSTOPPED(status) ? TRACED : GONE);
        if (thread->how == GONE)
            continue;
        /* A signal that was on its way is handed back when the thread goes on. */
        thread->pending_signal = status >> 16 ? 0 : WSTOPSIG(status);
        size_t index = (size_t)(thread - stop->world->threads.items);
        if (ls_registers_from_ptrace(thread, stop->arena))
            ls_restart_traced(thread, &stop->calls.items[index]);
        else
            stop->problem =
                ls_arena_format(stop->arena, "cannot read the registers of thread %ld", id);
    }
}

static void collect_parked(struct stop *stop)
{
    const struct ls_parked_thread *latest = ls_signal_stop_latest();
    bool knows_all = true;
    for (const struct ls_parked_thread *parked = latest; parked && parked != stop->last_seen;
         parked = parked->earlier) {
        /* The signal of an earlier attempt can park a thread before it has been listed. */
        struct ls_stopped_thread *thread = thread_by_id(stop, parked->id);
        knows_all &= thread != NULL;
        if (thread && thread->how == SIGNALLED) {
            settle(stop, thread, PARKED);
            thread->thread_pointer = parked->thread_pointer;
            ls_registers_from_signal(thread, parked->context);
        }
    }
    if (knows_all)
        stop->last_seen = latest;
}

/* Stops waiting for threads that have ended. Returns one that may never stop, or NULL. A traced
 * thread that only lacks a processor is sure to, and a suspended process will need no report before
 * it is continued. */
static const struct ls_stopped_thread *roll_call(struct stop *stop)
{
    LS_FOR_EACH (thread, &stop->world->threads) {
        if (thread->how != TRACING && thread->how != SIGNALLED)
            continue;
        enum activity activity = activity_of(stop->world->process, thread->id);
        if (activity == NO_USER_CODE)
            settle(stop, thread, GONE);
        else
            return activity == SUSPENDED || (activity == RUNNABLE && thread->how == TRACING)
                       ? NULL
                       : thread;
    }
    return NULL;
}

static void await_answers(struct stop *stop, int patience_ms)
{
    uint64_t deadline = 0;
    for (size_t polls = 0, before = 0; stop->waiting; polls++) {
        collect_traced(stop);
        collect_parked(stop);
        if (!stop->waiting)
            return;
        if (stop->waiting != before)
            deadline = ls_system_monotonic_ns() + (uint64_t)patience_ms * 1000000;
        before = stop->waiting;
        if (polls < QUICK_POLLS) {
            ls_system_yield();
            continue;
        }
        ls_system_sleep_us(POLL_US);
        const struct ls_stopped_thread *late = polls % POLLS_PER_ROLL_CALL ? NULL : roll_call(stop);
        if (!late && polls % POLLS_PER_ROLL_CALL == 0)
            before = 0; /* The time so far is not held against any thread. */
        if (late && ls_system_monotonic_ns() > deadline) {
            stop->problem = ls_arena_format(stop->arena, "thread %lu did not stop: %s", late->id,
                                            late->how == TRACING
                                                ? "it is stuck in the kernel"
                                                : "it cannot be traced, and does not take signals");
            return;
        }
    }
}

/* A /proc of another process namespace lists threads under numbers that mean others here. */
struct listing {
    int process;
    bool is_foreign;
};

/* "PID (NAME) STATE PARENT ..." */
static struct listing own_listing(int process)
{
    char text[512];
    ls_proc_read(text, sizeof text, "/proc/self/stat");
    const char *at = text;
    int self = (int)ls_proc_number(&at, 10);
    if (!(at = strrchr(text, ')')))
        return (struct listing){process, false};
    ls_proc_skip(&at, 2);
    int listed = ls_task_is_separate() ? (int)ls_proc_number(&at, 10) : self;
    return (struct listing){listed, listed != process || self != ls_system_pid()};
}

static bool has_one_thread(int listed_process)
{
    enum { FIELDS_BEFORE_THREADS = 18 };
    char text[512];
    ls_proc_read(text, sizeof text, "/proc/%d/stat", listed_process);
    const char *at = strrchr(text, ')');
    if (at)
        ls_proc_skip(&at, FIELDS_BEFORE_THREADS);
    return at && ls_proc_number(&at, 10) == 1;
}

ls_error ls_world_stop(struct ls_world *world, int patience_ms, struct ls_arena *arena)
{
    world->threads.count = 0;
    struct listing listing = own_listing(world->process);
    world->is_listed_elsewhere = listing.is_foreign;
    if (listing.is_foreign)
        return has_one_thread(listing.process) ? NULL
                                               : "/proc belongs to another process namespace";
    char path[64];
    ls_format(path, sizeof path, "/proc/%d/task", world->process);
    /* Not with O_DIRECTORY, which man-db's filter takes for a part of O_TMPFILE. */
    int folder = ls_system_open(path, O_RDONLY, 0);
    if (folder < 0)
        return ls_arena_format(arena, "cannot list the threads in %s: %s", path,
                               ls_system_error_text(folder));
    struct stop stop = {.world = world, .arena = arena};
    while (!stop.problem && !arena->failed && ask_new_threads(&stop, folder))
        await_answers(&stop, patience_ms);
    ls_system_close(folder);

    size_t kept = 0;
    LS_FOR_EACH (thread, &world->threads)
        if (thread->how != GONE)
            world->threads.items[kept++] = *thread;
    world->threads.count = kept;
    return arena->failed ? "out of memory" : stop.problem;
}

static void detach(const struct ls_world *world)
{
    /* A thread that never stopped cannot be detached. The end of the task does that. */
    LS_FOR_EACH (thread, &world->threads)
        if (thread->how == TRACED || thread->how == TRACING)
            ls_syscall(SYS_ptrace, PTRACE_DETACH, thread->id, 0, thread->pending_signal);
}

void ls_world_resume(struct ls_world *world)
{
    detach(world);
    ls_signal_stop_release();
}

/* A coroutine's stack may be too short. The kernel says how large its frame is, which depends on
 * the processor's registers. */
static bool has_room_for_signal(const struct ls_stopped_thread *thread)
{
    size_t room = ls_max(getauxval(AT_MINSIGSTKSZ), LEAST_SIGNAL_FRAME) + HANDLER_ROOM;
    for (size_t depth = 0; depth <= ls_align_up(room, SMALLEST_PAGE); depth += SMALLEST_PAGE)
        if (!ls_is_readable(thread->registers.value[LS_REGISTER_SP] - depth))
            return false;
    return true;
}

/* Tracing ends with the task, so the signal takes over. */
void ls_world_retire(struct ls_world *world)
{
    LS_FOR_EACH (thread, &world->threads)
        if (thread->how == TRACED && has_room_for_signal(thread))
            ls_signal_stop_ask(world->process, thread->id, false);
    ls_signal_stop_release_after(RETIREMENT_MS);
    detach(world);
}

void ls_world_prepare(enum ls_stop_method method)
{
    if (method != LS_STOP_PTRACE)
        ls_signal_stop_install();
}

void ls_world_abandon(void)
{
    ls_signal_stop_release();
}
