#include "scanner/pages/linux/page_scan.h"

#include <sys/ioctl.h>

#include "scanner/base/linux/syscall.h"

struct request {
    uint64_t size, flags, start, end, walk_end, results, result_count, max_pages;
    uint64_t inverted, all_of, any_of, reported;
};

struct result {
    uint64_t start, end, traits;
};

#define SCAN_PAGES _IOWR('f', 16, struct request)

uintptr_t ls_scan_pages(int page_map, struct ls_range range, struct ls_page_query query,
                        ls_range_fn *visit, void *context)
{
    struct result results[128];
    while (range.start < range.end) {
        struct request request = {
            .size = sizeof request,
            .flags = query.flags,
            .start = range.start,
            .end = range.end,
            .results = (uintptr_t)results,
            .result_count = LS_COUNT_OF(results),
            .inverted = query.none_of,
            .all_of = query.all_of | query.none_of,
            .any_of = query.any_of,
            /* With this, asking for written pages alone takes the kernel's quick way. */
            .reported = query.all_of};
        long count = ls_syscall(SYS_ioctl, page_map, SCAN_PAGES, &request);
        if (count < 0 || request.walk_end <= range.start)
            break;
        for (long i = 0; i < count; i++)
            visit(context, (struct ls_range){results[i].start, results[i].end});
        range.start = ls_max(request.walk_end, count ? results[count - 1].end : 0);
    }
    return range.start;
}
