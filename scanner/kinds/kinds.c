#include "scanner/kinds/kinds.h"

#include "scanner/table/update.h"

enum { LARGEST_EXACT_SIZE = 1023, SHORTEST_TEXT = 4, LONGEST_PADDING = 32, PENDING_LINKS = 32 };

void ls_kinds_open(struct ls_kinds *kinds, const struct ls_subject *subject, uint32_t first,
                   struct ls_arena *arena)
{
    *kinds = (struct ls_kinds){.first = first};
    ls_pointees_open(&kinds->pointees, subject, arena);
}

static uint32_t intern(struct ls_kinds *kinds, enum ls_shape shape, size_t size, uint32_t pointee)
{
    size_t size_class =
        size > LARGEST_EXACT_SIZE ? LARGEST_EXACT_SIZE + (size_t)__builtin_ctzll(size) : size;
    uint64_t key = (uint64_t)pointee << 32 | size_class << 8 | shape;
    uint32_t index = ls_map_get(&kinds->by_key, key);
    if (index != LS_NONE)
        return index;
    index = (uint32_t)kinds->list.count;
    struct ls_kind kind = {shape, size, pointee, LS_NONE, LS_NONE};
    return LS_PUSH(kinds->pointees.arena, &kinds->list, kind) &&
                   ls_map_put(&kinds->by_key, kinds->pointees.arena, key, index)
               ? index
               : 0;
}

/* How many bytes of printable ASCII or UTF-8 come before the end or a zero; otherwise 0. */
static size_t text_length(const uint8_t *bytes, size_t size)
{
    size_t at = 0;
    for (unsigned more = 0; at < size && (bytes[at] || more); at++) {
        uint8_t byte = bytes[at];
        if (more ? (byte & 0xc0) != 0x80
                 : (byte < ' ' && (byte < '\t' || byte > '\r')) || (byte >= 0x7f && byte < 0xc2) ||
                       byte > 0xf4)
            return 0;
        more = more ? more - 1 : (unsigned)((byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0));
    }
    return at;
}

uint32_t ls_kind_of(struct ls_kinds *kinds, const void *start, size_t usable)
{
    const uintptr_t *words = start;
    size_t seen = start ? ls_min(usable, LS_KIND_BYTES) : 0, first_pointer = seen;
    uint32_t pointee = LS_NONE;
    for (size_t at = 0; at < seen / sizeof *words; at++) {
        const struct ls_zone *zone = ls_pointees_zone(&kinds->pointees, words[at]);
        if (zone && (zone->is_memory || zone->module))
            first_pointer = ls_min(first_pointer, at * sizeof *words);
        if (!zone || !zone->module ||
            (pointee = ls_pointee_at(&kinds->pointees, words[at])) == LS_NONE)
            continue;
        if (!at && kinds->pointees.list.items[pointee].kind == LS_POINTEE_TYPE)
            return kinds->first + intern(kinds, LS_SHAPE_TYPE, 0, pointee);
        break;
    }
    /* What follows a string to the end of its block is left over from an earlier one. */
    size_t length = first_pointer ? text_length(start, seen) : 0;
    enum ls_shape shape = first_pointer < seen ? LS_SHAPE_POINTERS : LS_SHAPE_DATA;
    if (length >= SHORTEST_TEXT && (shape == LS_SHAPE_DATA || length + LONGEST_PADDING > usable)) {
        shape = LS_SHAPE_TEXT;
        pointee = LS_NONE;
    }
    if (usable > LARGEST_EXACT_SIZE)
        return kinds->first + intern(kinds, shape, 1UL << (63 - __builtin_clzll(usable)), pointee);
    if (pointee != LS_NONE || usable % sizeof *words)
        return kinds->first + intern(kinds, shape, usable, pointee);
    uint32_t *known = &kinds->plain[shape][usable / sizeof *words];
    if (!*known)
        *known = intern(kinds, shape, usable, pointee) + 1;
    return kinds->first + *known - 1;
}

/* Each link's target is far away in the table, so it waits while its record is fetched. */
struct node_search {
    struct ls_kinds *kinds;
    struct ls_table *table;
    struct ls_table_writer writer;
    struct ls_heap heap;
    const struct ls_block *block;
    size_t count;
    struct link {
        struct ls_block from;
        uintptr_t word;
        struct ls_heap_region *region;
    } links[PENDING_LINKS];
};

static const struct ls_cell *cell_of(const struct node_search *search, const struct link *link)
{
    return &link->region->region->cells[link->word % LS_REGION_SIZE >> search->heap.cell_shift];
}

static void make_node(struct node_search *search, struct ls_block block)
{
    struct ls_kinds *kinds = search->kinds;
    uint32_t index = block.stack - kinds->first;
    struct ls_kind kind = kinds->list.items[index];
    if (kind.as_node == LS_NONE) {
        kind.as_node = intern(kinds, LS_SHAPE_NODE, kind.size, kind.pointee);
        kinds->list.items[index] = kind;
    }
    block.stack = kinds->first + kind.as_node;
    kinds->pointees.arena->failed |= !ls_table_add(search->table, &search->writer, block, true);
}

static void follow_links(struct node_search *search)
{
    for (size_t i = 0; i < search->count; i++) {
        const struct ls_cell *cell = cell_of(search, &search->links[i]);
        size_t slot = (search->links[i].word >> search->heap.slot_shift) % LS_CELL_SLOTS;
        uintptr_t row =
            (uintptr_t)ls_cell_row(atomic_load_explicit(&cell->state, memory_order_relaxed));
        __builtin_prefetch((const void *)row);
        __builtin_prefetch(
            (const void *)(row + (1 + ls_rank(cell->live, 1ULL << slot)) * sizeof(uint64_t)));
    }
    uintptr_t done = 0;
    for (const struct link *link = search->links; link < search->links + search->count; link++) {
        struct ls_place place;
        struct ls_block target;
        if (link->from.address == done)
            continue;
        if (!ls_heap_find_nearby(&search->heap, link->region, link->word, &place, &target)) {
            if (!ls_heap_find(&search->heap, link->word, &place))
                continue;
            target = ls_heap_block(&search->heap, place);
        }
        /* The allocator's own old links lead to the last word of a block. */
        if (target.usable == link->from.usable && target.address != link->from.address &&
            link->word + sizeof link->word != target.address + target.usable) {
            make_node(search, link->from);
            done = link->from.address;
        }
    }
    search->count = 0;
}

static void note_link(void *context, uintptr_t word, uintptr_t at)
{
    (void)at;
    struct node_search *search = context;
    uint32_t region = ls_heap_region_of(&search->heap, word);
    if (region == LS_NONE)
        return;
    struct link *link = &search->links[search->count++];
    *link = (struct link){*search->block, word, &search->heap.regions.items[region]};
    __builtin_prefetch(cell_of(search, link));
    if (search->count == PENDING_LINKS)
        follow_links(search);
}

static void note_links(void *context, struct ls_place place, const struct ls_block *block)
{
    struct node_search *search = context;
    const struct ls_kinds *kinds = search->kinds;
    search->block = block;
    if (block->stack >= kinds->first && !(block->flags & LS_BLOCK_LARGE) &&
        kinds->list.items[block->stack - kinds->first].shape == LS_SHAPE_POINTERS)
        ls_heap_scan_block(&search->heap, place, block, note_link, search);
}

static void search_leaks(struct node_search *search, const struct ls_leaks *leaks)
{
    struct ls_place place;
    struct ls_block block;
    for (size_t i = 0; i < leaks->count; i++) {
        if (ls_heap_find(&search->heap, leaks->items[i].address, &place)) {
            block = ls_heap_block(&search->heap, place);
            note_links(search, place, &block);
        }
    }
    follow_links(search);
    for (size_t i = 0; i < leaks->count; i++)
        if (ls_table_look_up(search->table, leaks->items[i].address, &block))
            leaks->items[i].stack = block.stack;
}

void ls_kinds_find_nodes_among(struct ls_kinds *kinds, struct ls_table *table,
                               const struct ls_memory_view *memory, const struct ls_leaks *leaks)
{
    struct ls_arena scratch = {0};
    struct node_search *search = LS_NEW(&scratch, struct node_search, 1);
    if (search && !kinds->pointees.arena->failed &&
        ls_heap_open(&search->heap, table, memory, &scratch)) {
        search->kinds = kinds;
        search->table = table;
        if (leaks)
            search_leaks(search, leaks);
        else
            ls_heap_each_block(&search->heap, false, note_links, search);
        follow_links(search);
    }
    kinds->pointees.arena->failed |= scratch.failed;
    ls_arena_release(&scratch);
}

void ls_kinds_find_nodes(struct ls_kinds *kinds, struct ls_table *table,
                         const struct ls_memory_view *memory)
{
    ls_kinds_find_nodes_among(kinds, table, memory, NULL);
}
