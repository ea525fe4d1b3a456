/* What only Linux adds to the questions about pages in mappings.h. */
#ifndef LS_PAGES_LINUX_PAGES_H
#define LS_PAGES_LINUX_PAGES_H

#include "scanner/pages/mappings.h"

/* Visits the guard regions in `range`, which fault though their mapping is readable. Gives false if
 * the kernel may have some, but does not say where. */
bool ls_pages_each_guard(const struct ls_pages *pages, struct ls_range range, ls_range_fn *visit,
                         void *context);

/* Whether it is a shared mapping of a file on a disk. */
bool ls_is_shared_file(const struct ls_mapping *mapping);

#endif
