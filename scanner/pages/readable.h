/* Which of this process's memory can be read without a fault, a wait or an allocation. A readable
 * mapping is not enough: it may have guard regions, pages that a stopped thread is to supply, holes
 * in shared memory, and pages past the end of a file. */
#ifndef LS_PAGES_READABLE_H
#define LS_PAGES_READABLE_H

#include "scanner/pages/mappings.h"

struct ls_readable {
    /* Set by the caller. */
    struct ls_pages *pages;
    const ls_mappings *mappings;
    struct ls_arena *arena;
    bool has_pager;  /* The process has a userfaultfd. */
    bool was_forked; /* It may not have touched all that its parent wrote to shared memory. */

    ls_ranges ranges;
    /* Why some memory that may hold pointers was left out. Leaks are then in doubt. */
    ls_error doubt;
};

/* Adds the pages of shared memory that hold anything, and those of shared files that are
 * `registered`. `ignored` is shared memory that is not the program's. */
void ls_readable_add_shared(struct ls_readable *readable, const ls_ranges *registered,
                            const ls_ranges *ignored);

/* Adds the private memory. Pages that were never written may be left out. */
void ls_readable_add_private(struct ls_readable *readable);

/* Whether a mapping's contents must never be copied to ordinary memory. */
bool ls_mapping_is_secret(const struct ls_mapping *mapping);

/* Whether it is a ring that the process shares with the kernel. */
bool ls_mapping_is_kernels(const struct ls_mapping *mapping);

#endif
