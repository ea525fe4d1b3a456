#ifndef LS_COMMAND_OUTSIDE_LINUX_TRACE_PERMISSION_H
#define LS_COMMAND_OUTSIDE_LINUX_TRACE_PERMISSION_H

#include "command/outside/linux/trace/captive.h"

/* Why the kernel answered `error` for that thread, and what to grant. */
ls_error ls_why_not_traceable(const struct ls_captive *captive, pid_t id, int error);

#endif
