/* Where a check runs: out of the host's sight, and out of reach of its signals and limits. */
#ifndef LS_RUNTIME_TASK_TASK_H
#define LS_RUNTIME_TASK_TASK_H

#include "scanner/base/common.h"

enum { LS_KEEP_ALL_DESCRIPTORS = -2 };

/* Runs `work` on a stack of leakscan's with signals blocked, and waits for it. Where the system
 * allows, it runs in a task that shares the process's memory but has its own descriptors, of which
 * only `kept_fd` (or none, for -1) stays open. Otherwise, or without `may_separate`, it runs on
 * the calling thread.
 * One call at a time, with signals held. It fails if `work` did not finish. */
ls_error ls_task_run(void (*work)(void *), void *argument, int kept_fd, bool may_separate);

/* Whether the caller, inside `work`, is such a task. Only a task can trace, copy and use threads.
 */
bool ls_task_is_separate(void);
bool ls_task_may_start_processes(void);

/* From inside `work`: has the thread that started the task run `errand`, and waits for that. */
void ls_task_run_on_caller(void (*errand)(void *), void *argument);

/* Like fork, but unseen by the host. Returns 0 in the copy, its id, or a negative number. */
int ls_task_copy(void);
__attribute__((noreturn)) void ls_task_end_copy(void);
void ls_task_await_copy(int copy);

/* Starts `work`, which may make only raw system calls, beside the program and with its memory and
 * descriptors. It takes no signals. Gives false if it cannot, or the last one is still running. */
bool ls_task_in_background(void (*work)(void));
/* Leaves nothing of it behind, for whoever inherits the process's children. */
void ls_task_end_background(void);

/* Blocks the signals that a program can handle, and gives what restores them. Those that failed
 * writes raise in between are dropped. */
uint64_t ls_signals_hold(void);
void ls_signals_restore(uint64_t held);

/* See ls_parallel_fn. */
void ls_task_parallel(unsigned threads, void (*work)(void *context, unsigned number),
                      void *context);

#endif
