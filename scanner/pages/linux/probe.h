/* Asks the kernel to read first, where nothing else says whether a page would fault. */
#ifndef LS_PAGES_LINUX_PROBE_H
#define LS_PAGES_LINUX_PROBE_H

#include "scanner/pages/readable.h"

/* Adds the parts of `range` that do not fault. It maps their pages, as reading them would.
 * An ls_range_fn whose context is an ls_readable. */
void ls_add_by_probing(void *readable, struct ls_range range);

/* The same for pages that are known to exist, so that only a guard can be in the way. */
void ls_add_unless_guarded(void *readable, struct ls_range range);

#endif
