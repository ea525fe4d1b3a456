/* What `leakscan run` and the runtime agree on. */
#ifndef LS_PROTOCOL_RUN_H
#define LS_PROTOCOL_RUN_H

#include <string.h>

#include "scanner/base/hash.h"

enum { LS_STATUS_USAGE = 2, LS_STATUS_LEAKS = 23, LS_STATUS_INCOMPLETE = 24 };

/* "PID:PATH". PID is the process that `run` started. It turns the exit check on, and every other
 * process keeps its own exit status. Processes append lines "PID WORD STATUS NAME\n" to the
 * existing file PATH. NAME is a program's file name. After an exit check, WORD is the verdict and
 * STATUS what that alone would have the process exit with: 0, the `exitcode` option or 24. */
#define LS_RUN_VARIABLE "LEAKSCAN_RUN"

/* "PID:HASH": the process that saves under the plain name, and that name's hash in hex. */
#define LS_FIRST_PROCESS_VARIABLE "LEAKSCAN_FIRST_PROCESS"

/* Without the folder, for a descendant may start in another one. */
static inline unsigned long long ls_save_name_hash(const char *save)
{
    const char *slash = strrchr(save, '/');
    const char *name = slash ? slash + 1 : save;
    return ls_hash_bytes(name, strlen(name), 0);
}

#define LS_VERDICT_CLEAN "clean"
#define LS_VERDICT_LEAKS "leaks"
#define LS_VERDICT_INCOMPLETE "incomplete"
/* The user or the program turned the check off. */
#define LS_VERDICT_OFF "off"

/* The other words show which processes owe a verdict. */
#define LS_EVENT_STARTED "started"
#define LS_EVENT_EXEC "exec"
#define LS_EVENT_EXEC_FAILED "exec-failed"
/* Said by the parent, so it may come after the process's own lines. */
#define LS_EVENT_SPAWNED "spawned"

enum { LS_LONGEST_RUN_LINE = 128 };

#endif
