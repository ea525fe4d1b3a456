/* The figures come from smaps, which a process can always read of itself. The page map, or mincore
 * once setuid has closed that, only says where in a mapping they lie. */
#include "scanner/pages/footprint.h"

#include "scanner/base/linux/syscall.h"
#include "scanner/os/linux/emulator.h"
#include "scanner/pages/linux/smaps.h"
#include "scanner/pages/mappings.h"

#define ENTRY_EXCLUSIVE (1ULL << 56)

struct meter {
    struct ls_footprint *footprint;
    struct ls_arena *arena;
    struct ls_pages pages;
    /* Of the mapping at hand. */
    struct ls_range range;
    ls_ranges present, private, shared, swapped;
};

static void add_present(void *context, struct ls_range range)
{
    struct meter *meter = context;
    ls_ranges_add(&meter->present, meter->arena, range);
}

static void add_if_absent(void *context, struct ls_range range)
{
    struct meter *meter = context;
    ls_ranges_add_outside(&meter->swapped, meter->arena, &meter->present, range);
}

static void tell_shared_from_private(struct meter *meter, struct ls_range range)
{
    uint64_t entries[1024];
    size_t page = ls_kernel_page_size();
    while (range.start < range.end) {
        size_t wanted = ls_min((range.end - range.start) / page, LS_COUNT_OF(entries));
        long got = ls_syscall(SYS_pread64, meter->pages.fd, entries, wanted * sizeof *entries,
                              range.start / page * sizeof *entries);
        if (got < (long)sizeof *entries)
            return;
        for (size_t i = 0; i < (size_t)got / sizeof *entries; i++, range.start += page)
            ls_ranges_add(entries[i] & ENTRY_EXCLUSIVE ? &meter->private : &meter->shared,
                          meter->arena, (struct ls_range){range.start, range.start + page});
    }
}

static void spread(struct meter *meter, enum ls_page_state state, const ls_ranges *pages,
                   uint64_t bytes, uint64_t own_share)
{
    ls_ranges whole = {&meter->range, 1, 1};
    if (!bytes)
        return;
    if (!pages->count)
        pages = state != LS_PAGE_SWAPPED && meter->present.count ? &meter->present : &whole;
    uint64_t size = 0;
    LS_FOR_EACH (range, pages)
        size += range->end - range->start;
    LS_FOR_EACH (range, pages)
        LS_PUSH(meter->arena, &meter->footprint->runs[state],
                (struct ls_page_run){*range, (double)bytes / (double)size,
                                     (double)own_share / (double)bytes});
}

static void locate(void *context, const struct ls_usage *usage)
{
    struct meter *meter = context;
    struct ls_range range = meter->range = usage->range;
    uint64_t private = usage->resident - ls_min(usage->shared, usage->resident);
    meter->present.count = meter->private.count = meter->shared.count = meter->swapped.count = 0;
    /* A file's mapping has one cause, so it does not matter which of its pages are there. */
    if (!usage->anonymous || usage->resident == range.end - range.start)
        add_present(meter, usage->resident ? range : (struct ls_range){0});
    else if (!ls_pages_each_resident(&meter->pages, range, add_present, meter))
        meter->footprint->estimated = true;
    if (usage->anonymous && private && usage->shared && meter->pages.fd >= 0)
        LS_FOR_EACH (run, &meter->present)
            tell_shared_from_private(meter, *run);
    if (usage->swapped)
        ls_pages_written(&meter->pages, range, add_if_absent, meter);

    spread(meter, LS_PAGE_PRIVATE, &meter->private, private, private);
    spread(meter, LS_PAGE_SHARED, &meter->shared, usage->resident - private,
           usage->proportional - ls_min(private, usage->proportional));
    spread(meter, LS_PAGE_SWAPPED, &meter->swapped, usage->swapped, usage->swapped);
}

void ls_footprint_read(struct ls_footprint *footprint, int process, struct ls_arena *arena)
{
    *footprint = (struct ls_footprint){0};

    struct meter meter = {.footprint = footprint, .arena = arena};
    if (process)
        meter.pages = (struct ls_pages){.fd = ls_open_process_file(process, "pagemap")};
    else
        ls_pages_open(&meter.pages, &(ls_mappings){0}, arena);
    /* Without its page map, the questions would be answered for this process and not for that. */
    if ((process && meter.pages.fd < 0) || !ls_smaps_each(process, locate, &meter))
        *footprint = (struct ls_footprint){0};
    ls_pages_close(&meter.pages);
}
