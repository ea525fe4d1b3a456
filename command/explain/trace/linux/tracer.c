#include "command/explain/trace/linux/tracer.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command/base/linux/blocked_call.h"
#include "command/base/must.h"
#include "scanner/base/output.h"

enum {
    OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXIT | PTRACE_O_TRACEEXEC |
              PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL,
    SYSTEM_CALL_STOP = SIGTRAP | 0x80,
    TASK_PATH_SIZE = 64,
};

static struct ls_traced_thread *find_thread(const struct ls_tracee *tracee, int id)
{
    LS_FOR_EACH (thread, &tracee->threads)
        if ((*thread)->id == id && (*thread)->state != LS_GONE)
            return *thread;
    return NULL;
}

static struct ls_traced_thread *add_thread(struct ls_tracee *tracee, int id)
{
    struct ls_arena *arena = tracee->tracer->arena;
    struct ls_traced_thread *thread = LS_MUST_NEW(arena, struct ls_traced_thread, 1);
    thread->id = id;
    LS_MUST_PUSH(arena, &tracee->threads, thread);
    return thread;
}

/* A new thread may report before or after its creator does. */
static struct ls_traced_thread *know_thread(struct ls_tracee *tracee, int id)
{
    struct ls_traced_thread *thread = find_thread(tracee, id);
    char path[TASK_PATH_SIZE];
    if (thread)
        return thread;
    ls_format(path, sizeof path, "/proc/%d/task/%d", tracee->pid, id);
    return access(path, F_OK) == 0 ? add_thread(tracee, id) : NULL;
}

static void mark_gone(struct ls_traced_thread *thread)
{
    thread->state = LS_GONE;
    thread->news = LS_NEWS_ENDED;
}

/* The stop of an interrupt comes before the signal of a trap that has already happened. */
static bool takes_trap_first(struct ls_traced_thread *thread)
{
    return ls_trap_causes(thread->id, false) && ptrace(PTRACE_CONT, thread->id, NULL, 0) == 0;
}

/* The step over a system call is reported without a cause. */
static void file_signal(struct ls_traced_thread *thread, int number)
{
    siginfo_t signal;
    thread->causes = number == SIGTRAP ? ls_trap_causes(thread->id, true) : 0;
    if (number == SIGTRAP && !thread->causes && thread->is_stepping &&
        ptrace(PTRACE_GETSIGINFO, thread->id, NULL, &signal) == 0 && signal.si_code > 0 &&
        signal.si_code != SI_KERNEL)
        thread->causes = LS_TRAP_STEPPED;
    thread->news = thread->causes ? LS_NEWS_TRAP : LS_NEWS_SIGNAL;
    thread->signal = thread->causes ? 0 : number;
    if (thread->signal)
        ls_repeat_interrupted_call(thread->id, (struct ls_range){0});
}

static void file_stop(struct ls_tracee *tracee, struct ls_traced_thread *thread, int status)
{
    int event = status >> 16, number = WSTOPSIG(status);
    if (event == PTRACE_EVENT_STOP && number == SIGTRAP && takes_trap_first(thread))
        return;
    ls_cpu_state_read(thread->id, &thread->cpu);
    thread->state = LS_STOPPED;
    thread->is_suspended = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    unsigned long created;
    if (event == PTRACE_EVENT_EXIT) {
        /* At once, for an exec in another thread waits for it. */
        ptrace(PTRACE_DETACH, thread->id, NULL, 0);
        mark_gone(thread);
    } else if (event == PTRACE_EVENT_EXEC) {
        ptrace(PTRACE_DETACH, thread->id, NULL, 0);
        LS_FOR_EACH (other, &tracee->threads)
            mark_gone(*other);
    } else if (event == PTRACE_EVENT_CLONE) {
        if (ptrace(PTRACE_GETEVENTMSG, thread->id, NULL, &created) == 0 &&
            ptrace(PTRACE_INTERRUPT, (int)created, NULL, NULL) == 0)
            know_thread(tracee, (int)created);
    } else if (event || number == SYSTEM_CALL_STOP) {
        thread->news = event ? LS_NEWS_NONE : LS_NEWS_SYSTEM_CALL;
        ls_repeat_interrupted_call(thread->id, (struct ls_range){0});
    } else {
        file_signal(thread, number);
    }
}

bool ls_tracer_collect(struct ls_tracer *tracer, bool waits)
{
    int status;
    int id = waitpid(-1, &status, __WALL | (waits ? 0 : WNOHANG));
    if (id <= 0)
        return id < 0 && errno == EINTR;
    if (id == tracer->child) {
        tracer->child = 0;
        return true;
    }
    LS_FOR_EACH (tracee, &tracer->tracees) {
        struct ls_traced_thread *thread =
            WIFSTOPPED(status) ? know_thread(*tracee, id) : find_thread(*tracee, id);
        if (thread && WIFSTOPPED(status))
            file_stop(*tracee, thread, status);
        else if (thread)
            mark_gone(thread);
        if (thread)
            return true;
    }
    /* A clone that is a process of its own. */
    if (WIFSTOPPED(status))
        ptrace(PTRACE_DETACH, id, NULL, 0);
    return true;
}

static bool has_running_thread(const struct ls_tracee *tracee)
{
    LS_FOR_EACH (thread, &tracee->threads)
        if ((*thread)->state == LS_RUNNING)
            return true;
    return false;
}

void ls_tracee_stop(struct ls_tracee *tracee)
{
    LS_FOR_EACH (thread, &tracee->threads)
        if ((*thread)->state == LS_RUNNING && ptrace(PTRACE_INTERRUPT, (*thread)->id, NULL, NULL))
            mark_gone(*thread);
    while (has_running_thread(tracee) && ls_tracer_collect(tracee->tracer, true))
        continue;
}

/* Returns how many threads were new, or a negated errno value if none could be traced. */
static int seize_new_threads(struct ls_tracee *tracee)
{
    char path[TASK_PATH_SIZE];
    ls_format(path, sizeof path, "/proc/%d/task", tracee->pid);
    DIR *folder = opendir(path);
    if (!folder)
        return -errno;
    int added = 0, error = ESRCH;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int id = (int)strtol(entry->d_name, NULL, 10);
        if (!id || find_thread(tracee, id))
            continue;
        if (ptrace(PTRACE_SEIZE, id, NULL, OPTIONS) == 0)
            added += add_thread(tracee, id) != NULL;
        else
            error = errno;
    }
    closedir(folder);
    return tracee->threads.count ? added : -error;
}

ls_error ls_tracee_attach(struct ls_tracee *tracee, struct ls_tracer *tracer, int pid)
{
    *tracee = (struct ls_tracee){.tracer = tracer, .pid = pid};
    int added = seize_new_threads(tracee);
    if (added < 0)
        return ls_arena_format(tracer->arena, "the program cannot be traced (ptrace: %s)",
                               strerror(-added));
    LS_MUST_PUSH(tracer->arena, &tracer->tracees, tracee);
    do
        ls_tracee_stop(tracee);
    while (seize_new_threads(tracee) > 0);
    return NULL;
}

void ls_tracee_detach(struct ls_tracee *tracee)
{
    ls_tracee_stop(tracee);
    LS_FOR_EACH (thread, &tracee->threads) {
        if ((*thread)->state == LS_GONE)
            continue;
        ls_thread_arm(*thread, (struct ls_watch[LS_WATCHES]){0});
        ptrace(PTRACE_DETACH, (*thread)->id, NULL, (*thread)->signal);
    }
    tracee->threads.count = 0;
    struct ls_tracer *tracer = tracee->tracer;
    LS_FOR_EACH (listed, &tracer->tracees)
        if (*listed == tracee)
            *listed = tracer->tracees.items[--tracer->tracees.count];
}

void ls_thread_resume(struct ls_traced_thread *thread, enum ls_pace pace)
{
    static const int requests[] = {[LS_PACE_FREE] = PTRACE_CONT,
                                   [LS_PACE_SYSTEM_CALL] = PTRACE_SYSCALL,
                                   [LS_PACE_STEP] = PTRACE_SINGLESTEP};
    ptrace(thread->is_suspended ? PTRACE_LISTEN : requests[pace], thread->id, NULL, thread->signal);
    thread->is_stepping = pace == LS_PACE_STEP;
    thread->state = LS_RUNNING;
    thread->signal = 0;
}

bool ls_watches_are_equal(const struct ls_watch a[], const struct ls_watch b[])
{
    for (size_t at = 0; at < LS_WATCHES; at++)
        if (a[at].kind != b[at].kind || a[at].address != b[at].address)
            return false;
    return true;
}

bool ls_thread_arm(struct ls_traced_thread *thread, const struct ls_watch wanted[])
{
    if (!ls_watches_are_equal(thread->armed, wanted) &&
        !ls_watches_set(thread->id, thread->armed, wanted))
        return false;
    memcpy(thread->armed, wanted, sizeof thread->armed);
    return true;
}

bool ls_thread_has_hit(const struct ls_traced_thread *thread, uintptr_t address)
{
    for (size_t at = 0; thread->news == LS_NEWS_TRAP && at < LS_WATCHES; at++)
        if ((thread->causes >> at & 1) && thread->armed[at].address == address)
            return true;
    return false;
}
