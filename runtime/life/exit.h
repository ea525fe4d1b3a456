#ifndef LS_RUNTIME_LIFE_EXIT_H
#define LS_RUNTIME_LIFE_EXIT_H

#include "runtime/check/check.h"

enum ls_occasion {
    LS_ASKED_BY_PROGRAM,
    LS_AMONG_HANDLERS,
    LS_AT_THE_END, /* None of the program's code is left to run. */
};

/* Whether _exit is to check. To a forked child it means "touch nothing", except in a suite. */
bool ls_checks_at_bare_exit(void);

/* Makes the process's last check, once, if the environment or the program asks for it.
 * `status` is the program's own. Returns the status to exit with. */
int ls_last_check(int status, struct ls_caller caller, enum ls_occasion occasion);

/* `callback`, which may be NULL, is called once if the last check is about to fail the process. */
void ls_call_before_failing(void (*callback)(void));

/* Ends the process by the C library's own _exit. */
__attribute__((noreturn)) void ls_exit_at_once(int status);

#endif
