/* What `leakscan run`, `leakscan suite` and the runtime agree on. */
#ifndef LS_PROTOCOL_RUN_H
#define LS_PROTOCOL_RUN_H

#include <string.h>

#include "scanner/base/hash.h"

enum { LS_STATUS_USAGE = 2, LS_STATUS_LEAKS = 23, LS_STATUS_INCOMPLETE = 24 };

/* "PID:ADDRESS". PID is the process that the command started. It turns the exit check on, and every
 * other process keeps its own exit status. Processes send lines "PID WORD STATUS PROGRAM\n" to the
 * mailbox at ADDRESS; the first release's runtime appends them to its file. After an exit check,
 * WORD is the verdict and STATUS what that alone would have the process exit with: 0, the
 * `exitcode` option or 24. */
#define LS_RUN_VARIABLE "LEAKSCAN_RUN"

/* Set if the run is a suite. Processes then write nothing, and send their reports instead. */
#define LS_SUITE_VARIABLE "LEAKSCAN_SUITE"

/* Which of a program's leaks count in a suite. */
enum ls_standing {
    LS_COUNTS_WHOLLY,
    LS_COUNTS_IN_USER_CODE, /* Only those whose stack passes through a module of the user's. */
    LS_COUNTS_NOT,
};

/* Whether a program or library is neither in the system's folders nor leakscan's runtime. */
bool ls_is_user_code(const char *path);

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
/* None of its leaks could count in the suite. */
#define LS_VERDICT_LEFT_OUT "left-out"

/* The other words show which processes owe a verdict. */
#define LS_EVENT_STARTED "started"
#define LS_EVENT_EXEC "exec"
#define LS_EVENT_EXEC_FAILED "exec-failed"
/* Said by the parent, so it may come after the process's own lines. */
#define LS_EVENT_SPAWNED "spawned"

enum { LS_LONGEST_RUN_LINE = 512 };

#endif
