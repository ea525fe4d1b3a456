/* A copy-on-write copy can come to double the memory of a process that goes on writing. */
#ifndef LS_PAGES_HEADROOM_H
#define LS_PAGES_HEADROOM_H

#include "scanner/base/common.h"

/* Whether the machine, and every control group above the process, could take that. `process` is 0
 * for the caller's own. */
bool ls_has_room_for_copy(int process);

/* Should memory run out all the same, the kernel is to kill `copy` first. It is 0 for the caller.
 */
void ls_offer_to_oom_killer(int copy);

#endif
