/* Adds a report's areas, size classes and resident rows to a sum. */
#include <string.h>

#include "command/combine/addition.h"
#include "scanner/names/function_names.h"

/* Addresses and thread ids differ between runs, so areas of one kind and name become one. */
static uint64_t area_key(const struct ls_area *area)
{
    if (area->kind == LS_AREA_STACK)
        return LS_AREA_STACK;
    return ls_key_text(area->kind,
                       area->kind == LS_AREA_MAPPING ? area->name : ls_file_name(area->name));
}

static void raise_to(int64_t *largest, int64_t figure)
{
    *largest = figure > *largest ? figure : *largest;
}

static struct ls_area *area_for(struct ls_sum *sum, const struct ls_area *from)
{
    uint64_t key = area_key(from);
    uint32_t index = ls_map_get(&sum->areas, key);
    struct ls_area *area =
        index == LS_NONE ? LS_SUM_INSERT(sum, areas, key) : &sum->report.areas.items[index];
    if (area && index == LS_NONE)
        *area = (struct ls_area){from->kind, ls_sum_text(sum, from->name), .start = from->start};
    else if (area && area->kind == LS_AREA_STACK && strcmp(area->name, from->name) != 0)
        area->name = "all threads";
    return area;
}

static void add_area(const struct ls_addition *addition, struct ls_area *to,
                     const struct ls_area *from)
{
    ls_add_figure(addition, &to->size, from->size);
    ls_add_figure(addition, &to->resident, from->resident);
    ls_add_figure(addition, &to->blocks, from->blocks);
    ls_add_figure(addition, &to->asked, from->asked);
    ls_add_figure(addition, &to->usable, from->usable);
    ls_add_figure(addition, &to->gaps, from->gaps);
    ls_add_figure(addition, &to->gap_bytes, from->gap_bytes);
    ls_add_figure(addition, &to->pages_with_blocks, from->pages_with_blocks);
}

static void add_areas(const struct ls_addition *addition)
{
    struct ls_sum *sum = addition->sum;
    /* Largest values do not add up: a merge has the largest of all, a difference how it changed. */
    struct ls_area *largest = LS_NEW(addition->scratch, struct ls_area,
                                     sum->report.areas.count + addition->from->areas.count);
    LS_FOR_EACH (from, &addition->from->areas) {
        struct ls_area *area = area_for(sum, from);
        if (!area || !largest)
            return;
        add_area(addition, area, from);
        struct ls_area *record =
            addition->subtract ? &largest[area - sum->report.areas.items] : area;
        raise_to(&record->largest_gap, from->largest_gap);
        raise_to(&record->most_blocks_per_page, from->most_blocks_per_page);
    }
    for (size_t at = 0; largest && at < sum->report.areas.count; at++) {
        sum->report.areas.items[at].largest_gap -= largest[at].largest_gap;
        sum->report.areas.items[at].most_blocks_per_page -= largest[at].most_blocks_per_page;
    }
}

static void add_size_classes(const struct ls_addition *addition)
{
    struct ls_sum *sum = addition->sum;
    LS_FOR_EACH (from, &addition->from->size_classes) {
        uint32_t index = ls_map_get(&sum->size_classes, from->up_to);
        struct ls_size_class *to = index == LS_NONE ? LS_SUM_INSERT(sum, size_classes, from->up_to)
                                                    : &sum->report.size_classes.items[index];
        if (!to)
            return;
        to->up_to = from->up_to;
        ls_add_figure(addition, &to->blocks, from->blocks);
        ls_add_figure(addition, &to->asked, from->asked);
        ls_add_figure(addition, &to->usable, from->usable);
    }
}

static void add_resident_rows(const struct ls_addition *addition)
{
    struct ls_sum *sum = addition->sum;
    /* The rows of only some of the terms would pass for those of all. */
    sum->lacks_resident |= !addition->from->resident.count;
    LS_FOR_EACH (from, &addition->from->resident) {
        uint32_t stack =
            from->stack == LS_NONE || !addition->stacks ? LS_NONE : addition->stacks[from->stack];
        uint64_t key = ls_key_number(ls_key_text(from->kind, from->name), stack);
        uint32_t index = ls_map_get(&sum->resident, key);
        struct ls_resident_row *to = index == LS_NONE ? LS_SUM_INSERT(sum, resident, key)
                                                      : &sum->report.resident.items[index];
        if (!to)
            return;
        if (index == LS_NONE)
            *to = (struct ls_resident_row){
                .kind = from->kind, .stack = stack, .name = ls_sum_text(sum, from->name)};
        ls_add_figure(addition, &to->count, from->count);
        ls_add_figure(addition, &to->bytes, from->bytes);
        ls_add_figure(addition, &to->shared, from->shared);
        ls_add_figure(addition, &to->proportional, from->proportional);
        ls_add_figure(addition, &to->trimmable, from->trimmable);
        ls_add_figure(addition, &to->swapped, from->swapped);
    }
}

void ls_add_regions(const struct ls_addition *addition)
{
    add_areas(addition);
    add_size_classes(addition);
    add_resident_rows(addition);
}
