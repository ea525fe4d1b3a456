#ifndef LS_RUNTIME_EXIT_H
#define LS_RUNTIME_EXIT_H

#include "runtime/check/check.h"

/* Makes the process's last check, once, if the environment or the program asks for it.
 * `status` is the program's own. Returns the status to exit with. */
int ls_last_check(int status, struct ls_caller caller, bool asked_by_program);

#endif
