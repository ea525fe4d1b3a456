/* With a recent kernel's page map this is the mappings less their guards. Otherwise smaps and
 * mincore have to say which pages are in use, which no guard is. */
#include "scanner/base/sort.h"
#include "scanner/pages/linux/pages.h"
#include "scanner/pages/linux/probe.h"
#include "scanner/pages/linux/smaps.h"

struct search {
    struct ls_readable *readable;
    ls_ranges mapped, guards;
    bool knows_guards;
    const struct ls_usage *usage;
};

static void add(void *context, struct ls_range range)
{
    const struct search *search = context;
    ls_ranges_add_outside(&search->readable->ranges, search->readable->arena, &search->guards,
                          range);
}

static void note_guard(void *context, struct ls_range range)
{
    struct search *search = context;
    ls_ranges_add(&search->guards, search->readable->arena, range);
}

static bool is_file(const struct ls_readable *readable, struct ls_range range)
{
    size_t before = LS_COUNT_UP_TO(readable->mappings, range.start);
    return readable->mappings->items[before - 1].kind == LS_MAPPING_FILE;
}

/* A missing page would wait for the pager, so only those that are there are read. */
static void add_paged(struct search *search, struct ls_range range)
{
    struct ls_readable *readable = search->readable;
    if (!ls_pages_each_resident(readable->pages, range, add, search) || search->usage->swapped)
        readable->doubt = "memory that is paged through userfaultfd could not be read";
}

static void add_used(void *context, struct ls_range range)
{
    struct search *search = context;
    struct ls_readable *readable = search->readable;
    struct ls_pages *pages = readable->pages;
    const struct ls_usage *usage = search->usage;
    bool is_written = usage->anonymous || usage->swapped;
    if (usage->has_pager) {
        add_paged(search, range);
    } else if (search->knows_guards && pages->fd >= 0) {
        add(search, range);
    } else if (!is_written && is_file(readable, range)) {
        add(search, range); /* Code and tables, of which only what exists is read. */
        ls_ranges_add(&pages->unwritten, readable->arena, range);
    } else if (pages->fd >= 0) {
        ls_pages_written(pages, range, ls_add_by_probing, readable);
    } else if (pages->has_mincore && !usage->swapped) {
        /* Of a file that the process could not write, mincore calls every page resident. */
        ls_pages_in_memory(range, is_file(readable, range) ? ls_add_by_probing : add,
                           is_file(readable, range) ? (void *)readable : search);
    } else if (is_written || usage->resident) {
        ls_add_by_probing(readable, range);
    }
}

static void add_by_usage(void *context, const struct ls_usage *usage)
{
    struct search *search = context;
    search->usage = usage;
    ls_ranges_inside(&search->mapped, usage->range, add_used, search);
}

void ls_readable_add_private(struct ls_readable *readable)
{
    struct search search = {.readable = readable};
    LS_FOR_EACH (mapping, readable->mappings)
        if (mapping->readable && mapping->kind != LS_MAPPING_FOREIGN &&
            mapping->kind != LS_MAPPING_SHARED_MEMORY)
            ls_ranges_add(&search.mapped, readable->arena, mapping->range);
    if (!search.mapped.count)
        return;
    struct ls_range all = {search.mapped.items->start,
                           search.mapped.items[search.mapped.count - 1].end};
    search.knows_guards = ls_pages_each_guard(readable->pages, all, note_guard, &search);
    bool is_enough = search.knows_guards && readable->pages->fd >= 0 && !readable->has_pager;
    if (is_enough || !ls_smaps_each(0, add_by_usage, &search))
        LS_FOR_EACH (range, &search.mapped)
            add(&search, *range);
    ls_ranges_sort(&readable->ranges);
}
