/* Reading a page of shared memory maps it for good. A check would thus add all that other processes
 * have written there to this one's resident size, so it reads those pages through a second mapping.
 */
#ifndef LS_PAGES_ALIAS_H
#define LS_PAGES_ALIAS_H

#include "scanner/pages/mappings.h"

/* `bytes` is where `part` can be read until the function returns. */
typedef void ls_aliased_fn(void *context, struct ls_range part, uintptr_t bytes);

/* Visits all of `range` in order. Where no second mapping can be made, `bytes` is the part itself.
 * Not for a process with a userfaultfd whose threads are stopped: it would be told, and waited for.
 */
void ls_read_by_alias(const struct ls_pages *pages, const ls_mappings *mappings,
                      struct ls_range range, ls_aliased_fn *visit, void *context);

#endif
