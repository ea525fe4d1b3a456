/* The regions view: where the process's memory is, and how well the heap uses its part. */
#include "command/views/regions.h"

#include <inttypes.h>
#include <stdio.h>

#include "command/analysis/cost.h"
#include "command/analysis/places.h"
#include "command/views/views.h"

static const char *const kind_names[LS_AREA_KIND_COUNT] = {
    [LS_AREA_HEAP] = "heap",
    [LS_AREA_DATA] = "initialised data",
    [LS_AREA_ZEROED_DATA] = "zeroed data",
    [LS_AREA_CODE] = "code and constants",
    [LS_AREA_STACK] = "stack",
    [LS_AREA_MAPPING] = "mapping",
    [LS_AREA_LEAKSCAN] = "leakscan's own",
};

static void add_extent(struct ls_columns *table, const struct ls_area *area, const char *label)
{
    ls_columns_number(table, area->size);
    ls_columns_number(table, area->resident);
    ls_columns_text(table, label);
}

static const char *area_label(struct ls_arena *arena, const struct ls_area *area)
{
    const char *label = kind_names[area->kind];
    if (*area->name)
        label = ls_arena_format(arena, "%s: %s", label, ls_printable(arena, area->name));
    return area->start ? ls_arena_format(arena, "%s at 0x%" PRIx64, label, area->start) : label;
}

static struct ls_columns by_kind(const struct ls_request *request)
{
    struct ls_columns table = {request, "By kind", {"SIZE", "RESIDENT", "KIND"}, .bar = "RESIDENT"};
    struct ls_area sums[LS_AREA_KIND_COUNT] = {0}, all = {0};
    LS_FOR_EACH (area, &request->report->areas) {
        sums[area->kind].size += area->size;
        sums[area->kind].resident += area->resident;
        all.size += area->size;
        all.resident += area->resident;
    }
    if (!request->report->areas.count)
        return table;
    for (size_t kind = 0; kind < LS_AREA_KIND_COUNT; kind++)
        add_extent(&table, &sums[kind], kind_names[kind]);
    add_extent(&table, &all, "total");
    return table;
}

static void add_heap_row(struct ls_columns *table, const struct ls_area *area)
{
    const int64_t figures[] = {area->size,   area->resident, area->asked,     area->usable,
                               area->blocks, area->gaps,     area->gap_bytes, area->largest_gap};
    for (size_t i = 0; i < LS_COUNT_OF(figures); i++)
        ls_columns_number(table, figures[i]);
    /* A ratio of two changes would say nothing. */
    char mean[32] = "-";
    if (area->pages_with_blocks > 0 && !table->request->report->is_difference)
        snprintf(mean, sizeof mean, "%.2f", (double)area->blocks / (double)area->pages_with_blocks);
    ls_columns_text(table, mean);
    ls_columns_number(table, area->most_blocks_per_page);
    ls_columns_text(table, area_label(table->request->arena, area));
}

static struct ls_columns heap_regions(const struct ls_request *request)
{
    struct ls_columns table = {request, "Heap regions",
                               .headings = {"SPAN", "RESIDENT", "ASKED", "USABLE", "BLOCKS", "GAPS",
                                            "GAP-BYTES", "MAX-GAP", "BLOCKS/PAGE", "MAX/PAGE",
                                            "REGION"}};
    LS_FOR_EACH (area, &request->report->areas)
        if (area->kind == LS_AREA_HEAP)
            add_heap_row(&table, area);
    return table;
}

static struct ls_columns block_sizes(const struct ls_request *request)
{
    struct ls_columns table = {
        request, "Live blocks by size", {"BLOCKS", "ASKED", "USABLE", "SIZE"}, .bar = "BLOCKS"};
    LS_FOR_EACH (sizes, &request->report->size_classes) {
        if (!sizes->blocks && !sizes->asked && !sizes->usable)
            continue;
        ls_columns_number(&table, sizes->blocks);
        ls_columns_number(&table, sizes->asked);
        ls_columns_number(&table, sizes->usable);
        ls_columns_text(&table, ls_arena_format(request->arena, "up to %" PRIu64, sizes->up_to));
    }
    return table;
}

static struct ls_columns other_regions(const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    struct ls_columns table = {request, "Other regions",
                               .headings = {"SIZE", "RESIDENT", "REGION"}};
    struct ls_ranked *ranked = LS_MUST_NEW(request->arena, struct ls_ranked, report->areas.count);
    for (uint32_t i = 0; i < report->areas.count; i++) {
        const struct ls_area *area = &report->areas.items[i];
        ranked[i].index = i;
        ranked[i].cost.value = area->resident;
        ranked[i].cost.present = area->kind != LS_AREA_HEAP && (area->size || area->resident);
    }
    size_t count = ls_rank(ranked, report->areas.count);
    for (size_t i = 0; i < count; i++) {
        const struct ls_area *area = &report->areas.items[ranked[i].index];
        add_extent(&table, area, area_label(request->arena, area));
    }
    return table;
}

struct ls_region_tables ls_region_tables(const struct ls_request *request)
{
    return (struct ls_region_tables){
        {by_kind(request), heap_regions(request), block_sizes(request), other_regions(request)}};
}

const char *ls_write_regions(const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    ls_write_title(request, "Memory by region");
    if (*report->allocator)
        ls_print(request->out, "Allocator: %s\n", ls_printable(request->arena, report->allocator));
    if (!report->areas.count && !report->size_classes.count)
        ls_write_text(request->out, report->is_difference ? "No region changed.\n"
                                                          : "No regions were recorded.\n");
    struct ls_region_tables tables = ls_region_tables(request);
    for (size_t i = 0; i < LS_COUNT_OF(tables.items); i++)
        ls_columns_write(&tables.items[i]);
    return NULL;
}
