/* Learns which pages of shared memory this process writes to while it runs. The program notices
 * only a page fault at its first write to each. */
#ifndef LS_PAGES_WRITE_TRACKER_H
#define LS_PAGES_WRITE_TRACKER_H

#include "scanner/pages/mappings.h"

struct ls_write_tracker {
    int faults, page_map;
};

/* Gives false if the system cannot do it. Close the tracker either way. */
bool ls_write_tracker_open(struct ls_write_tracker *tracker);
void ls_write_tracker_close(struct ls_write_tracker *tracker);

/* From now on no page of `range` counts as written, until it is. */
bool ls_write_tracker_add(const struct ls_write_tracker *tracker, struct ls_range range);

/* Visits the written pages, and with `again` makes them count as unwritten first. Gives false if
 * `range` is no longer all the memory that was added. */
bool ls_write_tracker_take(const struct ls_write_tracker *tracker, struct ls_range range,
                           bool again, ls_range_fn *visit, void *context);

/* Copies memory that a running thread may unmap, for a caller with an open tracker. Returns how
 * many bytes there were. */
size_t ls_copy_if_mapped(void *to, uintptr_t from, size_t size);

#endif
