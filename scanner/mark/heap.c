/* Builds the index of a stopped table, and walks it. */
#include "scanner/mark/heap.h"

#include "scanner/base/sort.h"
#include "scanner/base/system.h"

static uint64_t highest_bit(uint64_t bitmap)
{
    return 1ULL << (63 - __builtin_clzll(bitmap));
}

static struct ls_block last_block(const struct ls_heap *heap, struct ls_heap_region *region,
                                  size_t cell)
{
    uint64_t bit = highest_bit(region->region->cells[cell].live);
    return ls_heap_block(heap, (struct ls_place){region, cell, bit});
}

/* NULL if a small block lies, even in part, where nothing may be read. */
static const struct ls_piece *piece_of_small_blocks(const struct ls_heap *heap,
                                                    struct ls_heap_region *region)
{
    uintptr_t first = region->base + ((uintptr_t)region->cell_begin << heap->cell_shift);
    struct ls_block last = last_block(heap, region, region->cell_end - 1);
    uintptr_t end = last.address + (last.flags & LS_BLOCK_LARGE ? 0 : last.usable);
    return ls_space_piece(&heap->memory->readable, (struct ls_range){first, end});
}

static void index_cell(struct ls_heap *heap, struct ls_heap_region *region, size_t at,
                       struct ls_arena *arena)
{
    const struct ls_cell *cell = &region->region->cells[at];
    heap->block_count += (size_t)__builtin_popcountll(cell->live);
    if (!region->cell_end)
        region->cell_begin = (uint32_t)at;
    region->cell_end = (uint32_t)at + 1;
    if (atomic_load_explicit(&cell->state, memory_order_relaxed) & LS_CELL_HAS_LARGE) {
        struct ls_block block = last_block(heap, region, at);
        if (block.flags & LS_BLOCK_LARGE)
            LS_PUSH(arena, &heap->large, block);
    }
}

static void index_region(struct ls_heap *heap, struct ls_heap_region *region,
                         struct ls_arena *arena)
{
    region->first_large = heap->large.count;
    /* Cells of pages that were never used are not read, so that they stay untouched. */
    size_t cells_per_page = LS_TABLE_PAGE >> heap->cell_shift;
    for (size_t word = 0; word < LS_COUNT_OF(region->region->used_pages); word++) {
        for (uint64_t used = region->region->used_pages[word]; used; used &= used - 1) {
            size_t first = (word * 64 + (size_t)__builtin_ctzll(used)) * cells_per_page;
            for (size_t at = first; at < first + cells_per_page; at++)
                if (region->region->cells[at].live)
                    index_cell(heap, region, at, arena);
        }
    }
    if (!region->cell_end)
        return;
    const struct ls_piece *piece = piece_of_small_blocks(heap, region);
    region->has_holes = !piece;
    region->shift = piece ? piece->shift : 0;
    region->marks = LS_NEW(arena, uint64_t, region->cell_end);

    struct ls_block last = last_block(heap, region, region->cell_end - 1);
    uintptr_t end = last.address + last.usable + sizeof(uintptr_t);
    ls_ranges_add(&heap->beyond_own_region, arena,
                  (struct ls_range){region->base + LS_REGION_SIZE, end});
    if (!heap->bounds.end)
        heap->bounds.start = region->base + ((uintptr_t)region->cell_begin << heap->cell_shift);
    heap->bounds.end = ls_max(heap->bounds.end, end);
}

static void build_directory(struct ls_heap *heap, struct ls_arena *arena)
{
    size_t size = 16;
    while (size < 4 * heap->regions.count)
        size *= 2;
    heap->directory = LS_NEW(arena, struct ls_heap_slot, size);
    heap->directory_mask = size - 1;
    for (size_t i = 0; heap->directory && i < heap->regions.count; i++) {
        uintptr_t number = heap->regions.items[i].region->number;
        size_t at = ls_heap_hash(number);
        while (heap->directory[at & heap->directory_mask].region_plus_one)
            at++;
        heap->directory[at & heap->directory_mask] =
            (struct ls_heap_slot){(uint32_t)number, (uint32_t)i + 1};
    }
}

bool ls_heap_open(struct ls_heap *heap, const struct ls_table *table,
                  const struct ls_memory_view *memory, struct ls_arena *arena)
{
    *heap = (struct ls_heap){.memory = memory,
                             .slot_shift = table->slot_shift,
                             .cell_shift = ls_cell_shift(table),
                             .filter = ls_best_filter(),
                             .address_bits = UINTPTR_MAX};
    for (struct ls_region *region = NULL; (region = ls_table_next_region(table, region));)
        LS_PUSH(
            arena, &heap->regions,
            (struct ls_heap_region){.base = region->number << LS_REGION_SHIFT, .region = region});
    LS_SORT(&heap->regions, ls_compare_first_word, NULL);

    size_t kept = 0;
    LS_FOR_EACH (region, &heap->regions) {
        index_region(heap, region, arena);
        if (region->cell_end)
            heap->regions.items[kept++] = *region;
    }
    heap->regions.count = kept;
    ls_ranges_sort(&heap->beyond_own_region);
    build_directory(heap, arena);
    if (memory->digest && !arena->failed)
        ls_heap_number_blocks(heap, false, arena);
    return !arena->failed;
}

static uint64_t blocks_in(const struct ls_heap_region *region, size_t cell, bool only_unmarked)
{
    uint64_t live = region->region->cells[cell].live;
    return live && only_unmarked ? live & ~region->marks[cell] : live;
}

size_t ls_heap_number_blocks(struct ls_heap *heap, bool only_unmarked, struct ls_arena *arena)
{
    size_t total = 0;
    heap->digest = only_unmarked ? NULL : heap->memory->digest;
    LS_FOR_EACH (region, &heap->regions) {
        uint32_t count = 0;
        for (size_t cell = region->cell_begin; cell < region->cell_end; cell++) {
            uint64_t blocks = blocks_in(region, cell, only_unmarked);
            if (!blocks)
                continue;
            if (!region->first)
                region->first = LS_NEW(arena, uint32_t, region->cell_end);
            if (!region->first)
                return 0;
            region->first[cell] = count;
            count += (uint32_t)__builtin_popcountll(blocks);
        }
        region->first_block = total;
        total += count;
    }
    return total;
}

bool ls_heap_scan_digest(const struct ls_heap *heap, struct ls_place place,
                         const struct ls_block *block, ls_word_fn *visit, void *context)
{
    if (block->usable > heap->digest->largest || heap->unaligned ||
        (((block->flags & LS_BLOCK_LARGE) || place.region->has_holes) &&
         !ls_space_at(&heap->memory->readable, block->address, block->usable)))
        return false;
    size_t count;
    const uintptr_t *words = ls_heap_digested(heap, place, &count);
    ls_heap_scan_words(heap, words, count, 0, visit, context);
    return true;
}

void ls_heap_each_block(const struct ls_heap *heap, bool only_unmarked, ls_block_fn *visit,
                        void *context)
{
    LS_FOR_EACH (region, &heap->regions) {
        for (size_t cell = region->cell_begin; cell < region->cell_end; cell++) {
            for (uint64_t rest = blocks_in(region, cell, only_unmarked); rest; rest &= rest - 1) {
                struct ls_place place = {region, cell, rest & -rest};
                struct ls_block block = ls_heap_block(heap, place);
                visit(context, place, &block);
            }
        }
    }
}

static void add_pages(ls_ranges *pages, struct ls_arena *arena, uintptr_t start, uintptr_t end)
{
    struct ls_range range = {ls_align_down(start, ls_page_size()),
                             ls_align_up(end, ls_page_size())};
    if (pages->count && ls_range_has(pages->items[pages->count - 1], range.start))
        range.start = pages->items[pages->count - 1].end;
    ls_ranges_add(pages, arena, range);
}

void ls_heap_add_pages(const struct ls_heap *heap, struct ls_range range, ls_ranges *pages,
                       struct ls_arena *arena)
{
    size_t next = LS_COUNT_UP_TO(&heap->large, range.start);
    if (next) {
        const struct ls_block *block = &heap->large.items[next - 1];
        if (block->address + block->usable > range.start)
            add_pages(pages, arena, block->address, block->address + block->usable);
    }
    size_t first = LS_COUNT_UP_TO(&heap->regions, range.start);
    for (size_t i = first ? first - 1 : 0;
         i < heap->regions.count && heap->regions.items[i].base < range.end; i++) {
        struct ls_heap_region *region = &heap->regions.items[i];
        size_t cell = (ls_max(range.start, region->base) - region->base) >> heap->cell_shift;
        for (; cell < region->cell_end; cell++) {
            uintptr_t start = region->base + (cell << heap->cell_shift);
            if (start >= range.end)
                break;
            if (region->region->cells[cell].live) {
                struct ls_block last = last_block(heap, region, cell);
                add_pages(pages, arena, start, last.address + ls_max(last.usable, 1));
            }
        }
    }
}
