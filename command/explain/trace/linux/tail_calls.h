/* Finds the functions that have left the stack by jumping to their last callee. A destructor that
 * ends with free() is one, and it is the very function to fix. */
#ifndef LS_COMMAND_EXPLAIN_TRACE_TAIL_CALLS_H
#define LS_COMMAND_EXPLAIN_TRACE_TAIL_CALLS_H

#include "command/explain/trace/linux/frames.h"

/* The frames from `first` on, with those that are missing between them. */
void ls_frames_keep(struct ls_seen_stack *stack, struct ls_remote *remote,
                    const struct ls_live_frames *frames, uint32_t first);

#endif
