/* A wait that is started again would begin its time limit anew, and so never end if checks came
 * more often than that. */
#ifndef LS_RUNTIME_STOP_LINUX_TIME_LIMITS_H
#define LS_RUNTIME_STOP_LINUX_TIME_LIMITS_H

#include "runtime/stop/linux/restart.h"

/* Changes the call's time limit to what is left of it. Time that passed before the first
 * interruption is unknown, so a wait can last up to twice as long as asked, and never less. */
void ls_keep_time_limit(struct ls_interrupted_call *call);

#endif
