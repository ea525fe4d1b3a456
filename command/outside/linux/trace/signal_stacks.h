/* Only the kernel knows an installed signal stack, and it tells only the thread. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_TRACE_SIGNAL_STACKS_H
#define LS_COMMAND_OUTSIDE_LINUX_TRACE_SIGNAL_STACKS_H

#include "command/outside/linux/trace/injection.h"

typedef LS_VECTOR(uintptr_t) ls_addresses;

/* Of the threads that are stopped. Gives false unless every one could be asked. */
bool ls_ask_signal_stacks(const struct ls_captive *captive, struct ls_gadgets gadgets,
                          const ls_mappings *mappings, ls_addresses *stacks);

#endif
