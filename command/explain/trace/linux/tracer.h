/* Traces the threads of any number of processes, each of which the command has started. */
#ifndef LS_COMMAND_EXPLAIN_TRACE_TRACER_H
#define LS_COMMAND_EXPLAIN_TRACE_TRACER_H

#include "command/explain/trace/linux/cpu_state.h"
#include "scanner/base/vector.h"

enum ls_thread_news {
    LS_NEWS_NONE,
    LS_NEWS_TRAP,   /* A watch has fired, or a step was made. */
    LS_NEWS_SIGNAL, /* `signal` is delivered when the thread goes on. */
    LS_NEWS_SYSTEM_CALL,
    LS_NEWS_ENDED,
};

struct ls_traced_thread {
    int id;
    enum { LS_RUNNING, LS_STOPPED, LS_GONE } state;
    struct ls_cpu_state cpu; /* At its last stop. */
    enum ls_thread_news news;
    int signal;
    unsigned causes;   /* From ls_trap_causes(). */
    bool is_suspended; /* By job control. */
    bool is_stepping;
    bool is_due; /* For the caller. */
    struct ls_watch armed[LS_WATCHES];
    uintptr_t frames_end; /* For the stack's reader. */
};

struct ls_tracee {
    struct ls_tracer *tracer;
    int pid;
    LS_VECTOR(struct ls_traced_thread *) threads;
};

/* Start from `{.arena = arena, .child = pid}`. */
struct ls_tracer {
    struct ls_arena *arena;
    int child; /* The command's own, which is not traced. 0 once it has ended. */
    LS_VECTOR(struct ls_tracee *) tracees;
};

/* Leaves all threads stopped. The process is killed if the command ends before it lets go. */
ls_error ls_tracee_attach(struct ls_tracee *tracee, struct ls_tracer *tracer, int pid);
void ls_tracee_detach(struct ls_tracee *tracee);

/* Files one thread's stop. Gives false if there was none. */
bool ls_tracer_collect(struct ls_tracer *tracer, bool waits);

/* Threads may stop with news of their own. */
void ls_tracee_stop(struct ls_tracee *tracee);

enum ls_pace { LS_PACE_FREE, LS_PACE_SYSTEM_CALL, LS_PACE_STEP };

void ls_thread_resume(struct ls_traced_thread *thread, enum ls_pace pace);
bool ls_thread_arm(struct ls_traced_thread *thread, const struct ls_watch wanted[]);

bool ls_watches_are_equal(const struct ls_watch a[], const struct ls_watch b[]);

/* Whether the thread has news of a watch on that address. */
bool ls_thread_has_hit(const struct ls_traced_thread *thread, uintptr_t address);

static inline uintptr_t ls_thread_sp(const struct ls_traced_thread *thread)
{
    return thread->cpu.registers.value[LS_REGISTER_SP];
}

#endif
