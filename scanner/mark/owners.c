#include "scanner/mark/owners.h"

/* How far into the two blocks these fields lie, at most. */
enum { OWNER_BYTES = 256, OWNED_BYTES = 32 };

struct search {
    const struct ls_heap *heap;
    uintptr_t owner;
    bool found;
};

static void look_for_way_back(void *context, uintptr_t word, uintptr_t at)
{
    (void)at;
    struct search *search = context;
    struct ls_place place;
    if (!ls_heap_find(search->heap, word, &place))
        return;
    struct ls_block owned = ls_heap_block(search->heap, place);
    for (size_t end = sizeof word; end <= ls_min(owned.size, OWNED_BYTES); end += sizeof word)
        search->found |= ls_space_word(&search->heap->memory->readable,
                                       owned.address + end - sizeof word) == ~search->owner;
}

bool ls_is_complemented_owner(const struct ls_heap *heap, const struct ls_block *block)
{
    struct search search = {heap, block->address, false};
    ls_heap_scan(
        heap, (struct ls_range){block->address, block->address + ls_min(block->size, OWNER_BYTES)},
        look_for_way_back, &search);
    return search.found;
}
