/* What `leakscan run` and the runtime agree on. */
#ifndef LS_REPORT_RUN_PROTOCOL_H
#define LS_REPORT_RUN_PROTOCOL_H

enum { LS_STATUS_USAGE = 2, LS_STATUS_LEAKS = 23, LS_STATUS_INCOMPLETE = 24 };

/* "PID:PATH". PID is the process that `run` started. It turns the exit check on, and every other
 * process keeps its own exit status. After its exit check, each process appends the line
 * "PID VERDICT STATUS\n" to the existing file PATH. STATUS is what the verdict alone would have it
 * exit with: 0, the `exitcode` option or 24. */
#define LS_RUN_VARIABLE "LEAKSCAN_RUN"

#define LS_VERDICT_CLEAN "clean"
#define LS_VERDICT_LEAKS "leaks"
#define LS_VERDICT_INCOMPLETE "incomplete"
/* The user or the program turned the check off. */
#define LS_VERDICT_OFF "off"

#endif
