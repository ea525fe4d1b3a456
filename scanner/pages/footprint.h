/* How much of a process is in memory or in swap, and where. */
#ifndef LS_PAGES_FOOTPRINT_H
#define LS_PAGES_FOOTPRINT_H

#include "scanner/base/ranges.h"

enum ls_page_state { LS_PAGE_PRIVATE, LS_PAGE_SHARED, LS_PAGE_SWAPPED, LS_PAGE_STATE_COUNT };

/* The kernel gives exact figures for each mapping. They are spread over the pages that are known to
 * be in that state, or else over the whole mapping. */
struct ls_page_run {
    struct ls_range range;
    double
        density;  /* The bytes that each byte of the range counts for: 1, if the pages are known. */
    double share; /* The part of those that falls to this process. */
};

typedef LS_VECTOR(struct ls_page_run) ls_page_runs;

struct ls_footprint {
    ls_page_runs runs[LS_PAGE_STATE_COUNT]; /* In address order. Empty if nothing is known. */
    bool estimated;                         /* The pages of some anonymous mapping are not known. */
};

/* Measures `process`, or with 0 the calling one. It may be running. Do it before a copy is made,
 * with which it would share every page. */
void ls_footprint_read(struct ls_footprint *footprint, int process, struct ls_arena *arena);

#endif
