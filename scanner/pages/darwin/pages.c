/* Which pages hold anything, from the dispositions that Mach gives. */
#include "scanner/base/system.h"
#include "scanner/os/darwin/mach.h"
#include "scanner/pages/darwin/regions.h"

/* From <mach/mach_vm.h>, which not every toolchain has. */
kern_return_t mach_vm_page_range_query(vm_map_t map, mach_vm_offset_t address, mach_vm_size_t size,
                                       mach_vm_address_t dispositions, mach_vm_size_t *count);

enum { PAGES_AT_ONCE = 256, WORTH_A_LOOK = 4 << 20 };

/* Visits the runs of wanted pages. Returns how far the system answered. */
static uintptr_t ask(struct ls_range range, bool (*wanted)(int disposition), ls_range_fn *visit,
                     void *context)
{
    size_t page = ls_page_size();
    uintptr_t at = ls_align_down(range.start, page);
    uintptr_t run = range.start;
    while (at < range.end) {
        int dispositions[PAGES_AT_ONCE];
        mach_vm_size_t count = ls_min(ls_align_up(range.end - at, page) / page, PAGES_AT_ONCE);
        if (mach_vm_page_range_query(mach_task_self(), at, count * page,
                                     (mach_vm_address_t)dispositions, &count) != KERN_SUCCESS ||
            !count)
            break;
        for (size_t i = 0; i < count; i++, at += page) {
            if (wanted(dispositions[i]))
                continue;
            if (run < at)
                visit(context, (struct ls_range){run, at});
            run = at + page;
        }
    }
    at = ls_min(ls_max(at, range.start), range.end);
    if (run < at)
        visit(context, (struct ls_range){run, at});
    return at;
}

bool ls_pages_in_memory(struct ls_range range, ls_range_fn *visit, void *context)
{
    return ask(range, ls_page_has_contents, visit, context) == range.end;
}

/* This spares the questions about the gigabytes of code in the shared cache. */
static bool was_never_writable(struct ls_range range)
{
    struct ls_region_info region;
    return range.end - range.start >= WORTH_A_LOOK &&
           ls_region_from(range.start, &region) == KERN_SUCCESS && region.depth &&
           !(region.info.max_protection & VM_PROT_WRITE) && region.range.end >= range.end;
}

void ls_pages_written(void *pages, struct ls_range range, ls_range_fn *visit, void *context)
{
    if (was_never_writable(range))
        return;
    bool shared = ls_ranges_overlap(&((const struct ls_pages *)pages)->shared, range);
    range.start = ask(range, shared ? ls_page_has_contents : ls_page_was_written, visit, context);
    if (range.start < range.end)
        visit(context, range);
}

static void add_length(void *total, struct ls_range range)
{
    *(uint64_t *)total += range.end - range.start;
}

bool ls_pages_each_resident(const struct ls_pages *pages, struct ls_range range, ls_range_fn *visit,
                            void *context)
{
    (void)pages;
    range.start = ls_align_down(range.start, ls_page_size());
    range.end = ls_align_up(range.end, ls_page_size());
    ask(range, ls_page_is_resident, visit, context);
    return true;
}

uint64_t ls_pages_resident(const struct ls_pages *pages, struct ls_range range)
{
    uint64_t total = 0;
    ls_pages_each_resident(pages, range, add_length, &total);
    return total;
}

/* Mach answers for the memory and not for this process's view of it, and needs no descriptor. */
void ls_pages_open(struct ls_pages *pages, const ls_mappings *mappings, struct ls_arena *arena)
{
    (void)mappings;
    (void)arena;
    *pages = (struct ls_pages){.fd = -1};
}

void ls_pages_close(struct ls_pages *pages)
{
    (void)pages;
}
