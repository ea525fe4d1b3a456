#include "scanner/pages/linux/probe.h"

#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/pages/linux/pages.h"

enum { POPULATE_READ = 22 }; /* From Linux 5.14. */

/* The step halves at each failure, so a fault costs few calls and a sound range one. */
void ls_add_by_probing(void *context, struct ls_range range)
{
    struct ls_readable *readable = context;
    size_t page = ls_page_size();
    uintptr_t end = ls_align_up(range.end, page);
    size_t step = end - ls_align_down(range.start, page);
    for (uintptr_t at = end - step; at < end;) {
        step = ls_min(step, end - at);
        bool sound = step == page ? ls_is_readable(at)
                                  : ls_syscall(SYS_madvise, at, step, POPULATE_READ) == 0;
        if (!sound && step > page) {
            step = ls_align_up(step / 2, page);
            continue;
        }
        if (sound)
            ls_ranges_add(&readable->ranges, readable->arena,
                          (struct ls_range){ls_max(at, range.start), ls_min(at + step, range.end)});
        at += step;
        step *= sound ? 2 : 1;
    }
}

struct gap {
    struct ls_readable *readable;
    uintptr_t start;
};

static void skip_guard(void *context, struct ls_range guard)
{
    struct gap *gap = context;
    ls_ranges_add(&gap->readable->ranges, gap->readable->arena,
                  (struct ls_range){gap->start, guard.start});
    gap->start = guard.end;
}

void ls_add_unless_guarded(void *context, struct ls_range range)
{
    struct gap gap = {context, range.start};
    if (ls_pages_each_guard(gap.readable->pages, range, skip_guard, &gap))
        skip_guard(&gap, (struct ls_range){range.end, range.end});
    else
        ls_add_by_probing(context, (struct ls_range){gap.start, range.end});
}
