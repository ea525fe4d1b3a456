/* Where the process's memory is, and how well its heap is used. */
#ifndef LS_CHECK_AREAS_H
#define LS_CHECK_AREAS_H

#include "scanner/roots/root_set.h"

enum { LS_SIZE_CLASSES = 65 };

struct ls_census {
    LS_VECTOR(struct ls_area) areas;
    struct ls_size_class sizes[LS_SIZE_CLASSES]; /* By power of two. */

    const ls_ranges *heaps; /* Only where some blocks lie outside them. */
    size_t page_size, heap_areas, current;
    uintptr_t previous_end, page;
    int64_t blocks_on_page;
};

/* Lists the areas.  */
void ls_census_open(struct ls_census *census, struct ls_root_set *roots);

/* Counts a live block. They must come in address order. */
void ls_census_count(struct ls_census *census, const struct ls_block *block);

#endif
