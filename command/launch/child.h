/* Runs one child in the command's place: signals sent to the command reach the child. */
#ifndef LS_COMMAND_LAUNCH_CHILD_H
#define LS_COMMAND_LAUNCH_CHILD_H

#include <stdatomic.h>
#include <sys/types.h>

#include "scanner/base/error.h"

struct ls_child {
    pid_t pid;
    int status; /* Its exit status, unless a signal ended it. */
    int signal;
    int interruption; /* A signal that asked the command to end meanwhile, or 0. */
};

/* Runs in the child, and executes a program. Its error must be that of an errno value. */
typedef ls_error ls_child_fn(const void *context);

/* What the command does while the child runs. */
struct ls_pastime {
    _Atomic uint32_t *bell; /* Raised whenever there is news of the child. */
    /* Called again and again. It may sleep while the bell still has that value. */
    void (*work)(void *context, uint32_t bell);
    void *context;
};

/* Waits for the child to end. The error is what kept it from starting. */
ls_error ls_child_run(struct ls_child *child, ls_child_fn *start, const void *context,
                      struct ls_pastime pastime);

/* Ends the command as that signal ended a child, but leaves no core file over the child's. */
_Noreturn void ls_end_by_signal(int number);

#endif
