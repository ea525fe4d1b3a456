/* Stops the threads of another process, and lets them go. If the command dies, the kernel lets them
 * go. Errors are words that follow the process's name and a colon. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_TRACE_CAPTIVE_H
#define LS_COMMAND_OUTSIDE_LINUX_TRACE_CAPTIVE_H

#include <signal.h>

#include "command/outside/linux/program/program.h"

struct ls_traced_thread {
    pid_t id;
    bool is_stopped;
    bool is_settled; /* The caller's own mark. */
};

struct ls_captive {
    pid_t process;
    pid_t living; /* A thread that has not ended, as the main one may have. */
    int memory, root;
    struct ls_arena *arena;
    LS_VECTOR(struct ls_traced_thread) threads; /* Those that are traced. */
    struct ls_range c_library;
    bool is_suspended; /* By SIGSTOP or the like, so no thread of it is to run. */
    bool holds_signals;
    sigset_t usual_signals;
};

ls_error ls_captive_open(struct ls_captive *captive, pid_t process, struct ls_arena *arena);
void ls_captive_close(struct ls_captive *captive);

int64_t ls_captive_age_ms(const struct ls_captive *captive);

/* After a failure: whether the process has only just started, or replaced its program since it was
 * opened. If so, this has waited a little, and another attempt may succeed. */
bool ls_captive_is_worth_retrying(const struct ls_captive *captive, unsigned attempts);

/* A file of /proc/ID, or "". */
const char *ls_captive_file(const struct ls_captive *captive, pid_t id, const char *name);

/* `fd` points to the descriptor of a process's memory. */
bool ls_memory_read(void *fd, uintptr_t address, void *to, size_t size);

/* Reads its mappings and its program. It may be running. */
ls_error ls_captive_read_program(struct ls_captive *captive, const char *root,
                                 struct ls_program *program);

typedef LS_VECTOR(pid_t) ls_thread_ids;

ls_thread_ids ls_captive_list_threads(const struct ls_captive *captive);

/* Stops one more thread, or with 0 all of them. Those that have ended are dropped from the list.
 * Until the release, signals to the command wait, so that it is not suspended meanwhile. */
ls_error ls_captive_stop(struct ls_captive *captive, pid_t id);

/* Lets the threads that are not settled run for about that long. */
ls_error ls_captive_nudge(struct ls_captive *captive, uint64_t microseconds);

void ls_captive_release(struct ls_captive *captive);

enum ls_stop {
    LS_STOP_NEVER,
    LS_STOP_GONE,
    LS_STOP_INTERRUPTED,
    LS_STOP_SUSPENDED,
    LS_STOP_AT_CALL,
    LS_STOP_AT_CLONE,
};

/* Waits for a traced thread. Signals are passed on to it, with `resume` as the ptrace request. */
enum ls_stop ls_await_stop(pid_t id, int resume, uint64_t deadline_ns);

/* Or is a zombie. */
bool ls_thread_is_gone(pid_t id);

uint64_t ls_deadline_in(unsigned milliseconds);

#endif
