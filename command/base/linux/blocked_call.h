/* The system call that a stop has interrupted. Each processor has a file for it. */
#ifndef LS_COMMAND_BASE_LINUX_BLOCKED_CALL_H
#define LS_COMMAND_BASE_LINUX_BLOCKED_CALL_H

#include <sys/types.h>

#include "scanner/base/common.h"

/* The number of the call that the thread was waiting in, or -1. */
long ls_interrupted_call(pid_t id, uintptr_t *second_argument);

/* A few calls, such as epoll_wait, would fail with EINTR. They are made to go on. */
void ls_repeat_interrupted_call(pid_t id, struct ls_range c_library);

#endif
