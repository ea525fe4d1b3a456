#include "scanner/pages/alias.h"

#include <sys/mman.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/sort.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/sandbox.h"

struct reading {
    struct ls_range whole, pages;
    uintptr_t reached, alias;
    bool has_tried;
    ls_aliased_fn *visit;
    void *context;
};

/* mremap with an old size of 0 maps the same pages again, and fails for private memory. */
static void make_alias(struct reading *reading)
{
    size_t size = reading->pages.end - reading->pages.start;
    reading->has_tried = true;
    long alias = ls_call_is_survivable(SYS_mremap, 0)
                     ? ls_syscall(SYS_mremap, reading->pages.start, 0, size, MREMAP_MAYMOVE)
                     : -1;
    if (alias < 0)
        return;
    reading->alias = (uintptr_t)alias;
    ls_syscall(SYS_madvise, alias, size, MADV_DONTFORK);
}

static void visit_absent(struct reading *reading, uintptr_t end)
{
    struct ls_range part = {reading->reached, end};
    if (part.start >= part.end)
        return;
    if (!reading->has_tried)
        make_alias(reading);
    reading->visit(reading->context, part,
                   reading->alias ? reading->alias + (part.start - reading->pages.start)
                                  : part.start);
}

/* These need no page fault where they are. */
static void visit_resident(void *context, struct ls_range run)
{
    struct reading *reading = context;
    run = (struct ls_range){ls_max(run.start, reading->whole.start),
                            ls_min(run.end, reading->whole.end)};
    visit_absent(reading, run.start);
    reading->visit(reading->context, run, run.start);
    reading->reached = run.end;
}

static void read_within_mapping(const struct ls_pages *pages, struct ls_range range,
                                ls_aliased_fn *visit, void *context)
{
    struct reading reading = {.whole = range,
                              .pages = {ls_align_down(range.start, ls_page_size()),
                                        ls_align_up(range.end, ls_page_size())},
                              .reached = range.start,
                              .visit = visit,
                              .context = context};
    ls_pages_each_resident(pages, range, visit_resident, &reading);
    visit_absent(&reading, range.end);
    if (reading.alias)
        ls_system_unmap((void *)reading.alias, reading.pages.end - reading.pages.start);
}

/* An alias would run on in the first mapping's file, and not into the next mapping. */
void ls_read_by_alias(const struct ls_pages *pages, const ls_mappings *mappings,
                      struct ls_range range, ls_aliased_fn *visit, void *context)
{
    for (size_t next = LS_COUNT_UP_TO(mappings, range.start); range.start < range.end; next++) {
        uintptr_t end = next < mappings->count
                            ? ls_min(mappings->items[next].range.start, range.end)
                            : range.end;
        read_within_mapping(pages, (struct ls_range){range.start, end}, visit, context);
        range.start = end;
    }
}
