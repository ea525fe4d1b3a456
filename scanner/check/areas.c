#include "scanner/check/areas.h"

#include "scanner/base/output.h"
#include "scanner/base/sort.h"

struct lister {
    struct ls_census *census;
    struct ls_root_set *roots;
    struct ls_area area;
};

static void extend_area(void *context, struct ls_range range)
{
    struct lister *lister = context;
    if (!lister->area.size)
        lister->area.start = range.start;
    lister->area.size += (int64_t)(range.end - range.start);
    const struct ls_page_source *pages = &lister->roots->subject->pages;
    if (pages->resident)
        lister->area.resident += (int64_t)pages->resident(pages->resident_source, range);
}

static void end_area(struct lister *lister, enum ls_area_kind kind, const char *name)
{
    lister->area.kind = kind;
    lister->area.name = name;
    if (lister->area.size)
        LS_PUSH(lister->roots->arena, &lister->census->areas, lister->area);
    lister->area = (struct ls_area){0};
}

static void extend_by_readable(struct lister *lister, struct ls_range range)
{
    const ls_mappings *mappings = &lister->roots->subject->mappings;
    for (size_t at = ls_max(LS_COUNT_UP_TO(mappings, range.start), 1) - 1;
         at < mappings->count && mappings->items[at].range.start < range.end; at++) {
        const struct ls_mapping *mapping = &mappings->items[at];
        struct ls_range part = {ls_max(mapping->range.start, range.start),
                                ls_min(mapping->range.end, range.end)};
        if (mapping->readable && mapping->kind != LS_MAPPING_FOREIGN && part.start < part.end)
            extend_area(lister, part);
    }
}

static void list_heaps(struct lister *lister)
{
    LS_FOR_EACH (heap, &lister->roots->heaps) {
        const char *name = "mapped by the allocator";
        LS_FOR_EACH (mapping, &lister->roots->subject->mappings)
            if (mapping->kind == LS_MAPPING_BREAK && ls_range_has(mapping->range, heap->start))
                name = "main heap";
        extend_by_readable(lister, *heap);
        end_area(lister, LS_AREA_HEAP, name);
    }
}

static enum ls_area_kind kind_in_module(const struct ls_mapping *mapping)
{
    if (mapping->kind != LS_MAPPING_FILE)
        return LS_AREA_ZEROED_DATA;
    return mapping->writable ? LS_AREA_DATA : LS_AREA_CODE;
}

static void list_module(struct lister *lister, const struct ls_module_roots *module,
                        ls_ranges *listed)
{
    static const enum ls_area_kind kinds[] = {LS_AREA_CODE, LS_AREA_DATA, LS_AREA_ZEROED_DATA};
    struct ls_range pages = {ls_align_down(module->span.start, lister->census->page_size),
                             ls_align_up(module->span.end, lister->census->page_size)};
    bool is_runtime = *module->source->loaded.path &&
                      ls_range_has(module->span, lister->roots->subject->own_code);
    for (size_t i = 0; i < LS_COUNT_OF(kinds); i++) {
        LS_FOR_EACH (mapping, &lister->roots->subject->mappings) {
            struct ls_range part = {ls_max(mapping->range.start, pages.start),
                                    ls_min(mapping->range.end, pages.end)};
            if (part.start >= part.end || kind_in_module(mapping) != kinds[i] ||
                !ls_image_part(&module->source->image, part).end)
                continue;
            extend_by_readable(lister, part);
            ls_ranges_add(listed, lister->roots->arena, part);
        }
        /* Data is sized by its sections. A page that both kinds share is resident as the first. */
        if (kinds[i] == LS_AREA_DATA)
            lister->area.size = (int64_t)module->data_size;
        if (kinds[i] == LS_AREA_ZEROED_DATA) {
            lister->area.size = (int64_t)module->zeroed_size;
            lister->area.start = module->span.end - module->zeroed_size;
        }
        end_area(lister, is_runtime ? LS_AREA_LEAKSCAN : kinds[i], module->source->path);
    }
}

static void list_stacks(struct lister *lister)
{
    struct ls_root_set *roots = lister->roots;
    LS_FOR_EACH (thread, &roots->threads) {
        extend_by_readable(lister, thread->memory.stack);
        end_area(lister, LS_AREA_STACK,
                 ls_arena_format(roots->arena, "thread %lu", (unsigned long)thread->state->id));
    }
    ls_ranges_sort(&roots->idle.dead);
    LS_FOR_EACH (dead, &roots->idle.dead)
        if (!ls_ranges_overlap(&roots->subject->own_memory, *dead))
            extend_by_readable(lister, *dead);
    LS_FOR_EACH (orphan, &roots->idle.orphaned)
        extend_by_readable(lister, *orphan);
    end_area(lister, LS_AREA_STACK, "ended threads");
}

void ls_census_open(struct ls_census *census, struct ls_root_set *roots)
{
    *census = (struct ls_census){.heaps = roots->subject->carved.count ? &roots->heaps : NULL,
                                 .page_size = roots->subject->page_size};
    struct lister lister = {census, roots, {0}};
    list_heaps(&lister);
    census->heap_areas = census->areas.count;

    ls_ranges listed = {0};
    LS_FOR_EACH (module, &roots->modules)
        list_module(&lister, module, &listed);
    list_stacks(&lister);
    const ls_ranges *known[] = {&roots->heaps, &roots->stacks, &roots->subject->own_memory};
    for (size_t i = 0; i < LS_COUNT_OF(known); i++)
        LS_FOR_EACH (range, known[i])
            ls_ranges_add(&listed, roots->arena, *range);
    ls_ranges_sort(&listed);
    LS_FOR_EACH (mapping, &roots->subject->mappings) {
        if (mapping->readable)
            ls_ranges_outside(&listed, mapping->range, extend_area, &lister);
        end_area(&lister, LS_AREA_MAPPING, *mapping->name ? mapping->name : "anonymous memory");
    }
    LS_FOR_EACH (range, &roots->subject->own_memory)
        extend_by_readable(&lister, *range);
    end_area(&lister, LS_AREA_LEAKSCAN, "block table, stacks and this check");
    for (size_t i = 0; i < LS_SIZE_CLASSES; i++)
        census->sizes[i].up_to = i < 64 ? 1ULL << i : UINT64_MAX;
}

static void count_pages(struct ls_census *census, struct ls_area *area, uintptr_t start,
                        uintptr_t end)
{
    unsigned shift = (unsigned)__builtin_ctzll(census->page_size);
    uintptr_t first = start >> shift;
    uintptr_t last = (end - 1) >> shift;
    bool continues = first == census->page;
    census->blocks_on_page = continues ? census->blocks_on_page + 1 : 1;
    if (census->blocks_on_page > area->most_blocks_per_page)
        area->most_blocks_per_page = census->blocks_on_page;
    area->pages_with_blocks += (int64_t)(last - first) + !continues;
    census->blocks_on_page = last == first ? census->blocks_on_page : 1;
    census->page = last;
}

void ls_census_count(struct ls_census *census, const struct ls_block *block)
{
    size_t usable = ls_max(block->usable, block->size);
    struct ls_size_class *class =
        &census->sizes[block->size > 1 ? 64 - __builtin_clzll(block->size - 1) : 0];
    class->blocks++;
    class->asked += (int64_t)block->size;
    class->usable += (int64_t)usable;

    while (census->current + 1 < census->heap_areas &&
           census->areas.items[census->current + 1].start <= block->address)
        census->current++;
    struct ls_range start = {block->address, block->address + 1};
    if (!census->heap_areas || (census->heaps && !ls_ranges_overlap(census->heaps, start)))
        return;
    struct ls_area *area = &census->areas.items[census->current];
    int64_t gap = area->blocks ? (int64_t)(block->address - census->previous_end) : 0;
    if (gap > 0) {
        area->gaps++;
        area->gap_bytes += gap;
        area->largest_gap = gap > area->largest_gap ? gap : area->largest_gap;
    }
    area->blocks++;
    area->asked += (int64_t)block->size;
    area->usable += (int64_t)usable;
    census->previous_end = block->address + usable;
    count_pages(census, area, block->address, block->address + ls_max(usable, 1));
}
