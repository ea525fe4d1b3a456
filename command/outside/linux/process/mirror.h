/* Another process's memory at addresses of ours, of which only a little is here at a time. Touching
 * a part that is not here faults, and the handler fetches it. There is one mirror, for one thread.
 */
#ifndef LS_COMMAND_OUTSIDE_LINUX_PROCESS_MIRROR_H
#define LS_COMMAND_OUTSIDE_LINUX_PROCESS_MIRROR_H

#include "scanner/base/space.h"

/* Adds `ranges` to `space`. Their parts in `contents` come from `memory`, a descriptor, and the
 * rest is zero. Both lists must outlive the mirror. */
ls_error ls_mirror_open(struct ls_space *space, const ls_ranges *ranges, const ls_ranges *contents,
                        int memory, struct ls_arena *arena);

/* The first address that could not be read, or 0. */
uintptr_t ls_mirror_failure(void);

void ls_mirror_close(void);

#endif
