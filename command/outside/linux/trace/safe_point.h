/* Stops threads where they hold nothing that we need. No thread is ever stepped: if the command
 * died meanwhile, the process would die of SIGTRAP. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_TRACE_SAFE_POINT_H
#define LS_COMMAND_OUTSIDE_LINUX_TRACE_SAFE_POINT_H

#include "command/outside/linux/trace/captive.h"

/* Stops every thread outside the allocator. One that never leaves it, as in a signal handler or a
 * suspended process, is in the end left where it is. */
ls_error ls_stop_outside_malloc(struct ls_captive *captive, const struct ls_program *program);

/* Stops one thread that has room on its stack for an injection. */
ls_error ls_stop_any_thread(struct ls_captive *captive, const struct ls_program *program);

/* Such a thread that also holds no lock of the C library's or the loader's, is not under the code
 * in `avoided`, and is not leakscan's own. */
ls_error ls_stop_thread_for_call(struct ls_captive *captive, const struct ls_program *program,
                                 struct ls_range avoided);

#endif
