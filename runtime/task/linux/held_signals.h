/* What only Linux adds to ls_signals_hold(). */
#ifndef LS_RUNTIME_TASK_LINUX_HELD_SIGNALS_H
#define LS_RUNTIME_TASK_LINUX_HELD_SIGNALS_H

#include "scanner/base/common.h"

/* A user can still end a program whose report goes to a pipe that nobody reads. */
void ls_signals_allow_fatal(void);

#endif
