/* What asking a running process needs from the operating system. */
#ifndef LS_COMMAND_LIVE_REACH_H
#define LS_COMMAND_LIVE_REACH_H

#include <sys/types.h>

#include "scanner/base/vector.h"

/* Gives a connection whose other end is surely that process, or -1. The error is that of ENOENT if
 * it does not listen, and of EAGAIN if it has too many callers. */
ls_error ls_reach(pid_t process, int *connection);

enum ls_process_state { LS_PROCESS_GONE, LS_PROCESS_RUNNING, LS_PROCESS_STOPPED };

enum ls_process_state ls_process_state(pid_t process);

struct ls_process {
    pid_t pid, parent;
};

typedef LS_VECTOR(struct ls_process) ls_processes;

/* All that can be seen. */
ls_processes ls_list_processes(struct ls_arena *arena);

/* Why a process might not be listening, to follow "process 42 ". */
const char *ls_why_unreachable(pid_t process);

/* The program's process if `process` is a `leakscan run`, and otherwise `process`. */
pid_t ls_process_behind(pid_t process);

#endif
