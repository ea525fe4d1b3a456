/* The page map's scan request, of Linux 6.7, which lists the runs of pages with certain traits. */
#ifndef LS_PAGES_LINUX_PAGE_SCAN_H
#define LS_PAGES_LINUX_PAGE_SCAN_H

#include "scanner/base/ranges.h"

enum {
    LS_PAGE_IS_WRITTEN = 1 << 1, /* Since write protection was last put on it. */
    LS_PAGE_IS_FILE = 1 << 2,
    LS_PAGE_IS_PRESENT = 1 << 3,
    LS_PAGE_IS_SWAPPED = 1 << 4,
    LS_PAGE_IS_ZERO = 1 << 5,
    LS_PAGE_IS_GUARD = 1 << 8, /* Kernels before 6.15 refuse it. */
};

enum { LS_SCAN_PROTECTS = 1, LS_SCAN_ONLY_IF_TRACKED = 2 };

struct ls_page_query {
    uint64_t flags, all_of, any_of, none_of;
};

/* `range` is of whole pages. Returns how far the kernel answered. */
uintptr_t ls_scan_pages(int page_map, struct ls_range range, struct ls_page_query query,
                        ls_range_fn *visit, void *context);

#endif
