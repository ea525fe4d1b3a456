/* The code through which a signal handler returns, on systems where it has no usable tables. */
#ifndef LS_UNWIND_TRAMPOLINE_H
#define LS_UNWIND_TRAMPOLINE_H

#include "scanner/base/space.h"
#include "scanner/unwind/cfi.h"

/* If `address` is in that code, or just before it, fills `row` with the way to the interrupted
 * frame. Otherwise it leaves `row` alone. `memory` is NULL for this process. */
bool ls_trampoline_rules(const struct ls_space *memory, uintptr_t address, struct ls_cfi_row *row);

#endif
