/* A seccomp filter may answer a system call by killing the process. systemd's @system-service does
 * so for ptrace and mincore, and an older one for any call that is newer than itself. */
#ifndef LS_OS_LINUX_SANDBOX_H
#define LS_OS_LINUX_SANDBOX_H

#include "scanner/base/common.h"

/* Until this is called, no such call counts as safe under a filter. */
void ls_sandbox_allow_trials(void);

/* Whether the calling thread would survive the call `number`. It may still fail. Under a filter, a
 * child whose death costs nothing tries it with `first` and otherwise bad arguments. */
bool ls_call_is_survivable(long number, long first);

#endif
