/* What counts as a pointer to a block, and where pointers are looked for. */
#include <string.h>

#include "scanner/base/sort.h"
#include "scanner/base/system.h"
#include "scanner/mark/heap.h"

enum {
    /* Reading less than this is quicker than asking which pages were written. */
    WORTH_ASKING = 128 << 10,
    LONGEST_COOKIE = 4096,
};

static bool place_of(const struct ls_heap *heap, uintptr_t address, bool exact,
                     struct ls_place *place)
{
    uint32_t index = ls_heap_region_of(heap, address);
    if (index == LS_NONE)
        return false;
    struct ls_heap_region *region = &heap->regions.items[index];
    size_t slot = address % LS_REGION_SIZE >> heap->slot_shift;
    size_t cell = slot / LS_CELL_SLOTS;
    uint64_t wanted = exact ? ~0ULL >> (63 - slot % LS_CELL_SLOTS) : ~0ULL;
    uint64_t found = region->region->cells[cell].live & wanted;
    if (found)
        *place = (struct ls_place){region, cell, 1ULL << (63 - __builtin_clzll(found))};
    return found;
}

/* The only block that can contain `word`. */
static bool nearest_block(const struct ls_heap *heap, uintptr_t word, struct ls_place *place)
{
    if (place_of(heap, word, true, place) ||
        place_of(heap, word - (1UL << heap->cell_shift), false, place))
        return true;
    size_t before = LS_COUNT_UP_TO(&heap->large, word);
    return before && place_of(heap, heap->large.items[before - 1].address, true, place);
}

/* The cookie ends with the number of elements, and is as long as their alignment. */
static bool is_empty_array(const struct ls_heap *heap, const struct ls_block *block)
{
    size_t size = block->size;
    /* A class's own new[], or a static C++ library's, gets its cookie from any hook. Without room
     * behind it, its end could not be told from the next block. */
    bool may_be_array =
        (block->flags & LS_BLOCK_ARRAY) || (size == sizeof(size_t) && block->usable > size);
    if (!may_be_array || size < sizeof(size_t) || size > LONGEST_COOKIE || (size & (size - 1)))
        return false;
    const size_t *count =
        ls_space_at(&heap->memory->readable, block->address + size - sizeof *count, sizeof *count);
    return count && *count == 0;
}

bool ls_heap_find(const struct ls_heap *heap, uintptr_t word, struct ls_place *place)
{
    if (!ls_range_has(heap->bounds, word) || !nearest_block(heap, word, place))
        return false;
    struct ls_block block = ls_heap_block(heap, *place);
    size_t offset = word - block.address;
    size_t reach =
        block.flags & LS_BLOCK_WHOLE_PAGES ? ls_align_up(block.size, ls_page_size()) : block.size;
    return offset < reach || offset == 0 || (offset == block.size && is_empty_array(heap, &block));
}

bool ls_heap_find_empty_array(const struct ls_heap *heap, uintptr_t word, struct ls_place *place)
{
    if (word % sizeof(size_t) || !nearest_block(heap, word - 1, place))
        return false;
    struct ls_block block = ls_heap_block(heap, *place);
    return block.address + block.size == word && is_empty_array(heap, &block);
}

struct scan {
    const struct ls_heap *heap;
    bool unaligned;
    ls_word_fn *visit;
    void *context;
};

static void scan_written(void *context, struct ls_range range)
{
    const struct scan *scan = context;
    const struct ls_piece *piece = ls_space_piece(&scan->heap->memory->readable, range);
    if (scan->unaligned) {
        for (uintptr_t word; range.start + sizeof word <= range.end; range.start++) {
            memcpy(&word, ls_piece_at(piece, range.start), sizeof word);
            word &= scan->heap->address_bits;
            if (ls_range_has(scan->heap->bounds, word))
                scan->visit(scan->context, word, range.start);
        }
        return;
    }
    uintptr_t start = ls_align_up(range.start, sizeof(uintptr_t));
    if (start < range.end)
        ls_heap_scan_words(scan->heap, ls_piece_at(piece, start),
                           (range.end - start) / sizeof(uintptr_t), start, scan->visit,
                           scan->context);
}

static void scan_readable(void *context, struct ls_range range)
{
    const struct ls_memory_view *memory = ((const struct scan *)context)->heap->memory;
    if (memory->written && range.end - range.start >= WORTH_ASKING)
        memory->written(memory->source, range, scan_written, context);
    else
        scan_written(context, range);
}

void ls_heap_scan(const struct ls_heap *heap, struct ls_range range, ls_word_fn *visit,
                  void *context)
{
    ls_space_inside(&heap->memory->readable, range, scan_readable,
                    &(struct scan){heap, heap->unaligned, visit, context});
}

void ls_heap_scan_bytes(const struct ls_heap *heap, struct ls_range range, ls_word_fn *visit,
                        void *context)
{
    ls_space_inside(&heap->memory->readable, range, scan_readable,
                    &(struct scan){heap, true, visit, context});
}
