/* What the kernel counts for each mapping. It walks every page to do so. */
#ifndef LS_PAGES_LINUX_SMAPS_H
#define LS_PAGES_LINUX_SMAPS_H

#include "scanner/base/common.h"

/* In bytes. */
struct ls_usage {
    struct ls_range range;
    uint64_t resident, proportional, shared, anonymous, swapped;
    bool has_pager; /* userfaultfd supplies its missing pages. */
    bool is_wiped_on_fork, is_dropped_on_fork;
    bool has_private_huge_pages;
};

typedef void ls_usage_fn(void *context, const struct ls_usage *usage);

/* Visits the mappings of a process, or of the caller's for 0, in address order. */
bool ls_smaps_each(int process, ls_usage_fn *visit, void *context);

/* Opens a file in the folder of a process, or of the calling thread for 0. */
int ls_open_process_file(int process, const char *name);

#endif
