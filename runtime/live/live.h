/* Checks of a process that goes on running, made by the service thread. */
#ifndef LS_RUNTIME_LIVE_LIVE_H
#define LS_RUNTIME_LIVE_LIVE_H

#include "scanner/base/common.h"

/* Starts the thread, here and in every forked child, if the options ask for anything that needs it.
 */
void ls_live_start(void);

/* For attach and detach, which never run at once. While the thread is ending, nothing may be asked
 * of it. */
ls_error ls_live_listen(void);
void ls_live_stop_listening(bool and_saving);
bool ls_live_is_ending(void);

/* One line on the program's standard error, from any thread. */
void ls_live_warn(const char *format, ...) LS_PRINTF(1, 2);

#endif
