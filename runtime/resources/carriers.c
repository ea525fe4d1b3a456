#include "runtime/resources/carriers.h"

#include "runtime/record/page_set.h"
#include "runtime/record/sampling.h"
#include "scanner/base/hash.h"
#include "scanner/base/system.h"

enum {
    RECENT_CARRIERS = 1024,
    RECENT_SHIFT = 14,
    /* Objects that lie further apart may have something between them that is not the pool's. */
    LONGEST_HEADER = 256,
    /* For a longer block, taking the lock costs less than looking at its pages. */
    LONGEST_LOOKED_UP = 1 << 20,
};

/* Read without the lock: a record that has been reused no longer fits the question. */
static struct ls_range_record *_Atomic recent[RECENT_CARRIERS];
static uint32_t last_serial;
static struct ls_page_set stretch_pages;

static bool encloses(struct ls_range outer, struct ls_range inner)
{
    return ls_range_has(outer, inner.start) && inner.end <= outer.end;
}

static bool find_block(struct ls_thread *thread, uintptr_t address, struct ls_block *block)
{
    return ls_table_find(&ls_runtime.table, &thread->writer, address, block);
}

/* A block that has been freed and allocated again has lost the flag. */
static bool fits(struct ls_thread *thread, const struct ls_range_record *carrier,
                 struct ls_range object)
{
    struct ls_block block;
    if (!carrier || !encloses(carrier->range, object))
        return false;
    if (carrier->flags & LS_BLOCK_CARVED &&
        !(find_block(thread, carrier->range.start, &block) && block.flags & LS_BLOCK_CARVED))
        return false;
    atomic_thread_fence(memory_order_acquire);
    return encloses(carrier->range, object);
}

static struct ls_range_record *add_carrier(struct ls_range range, uint8_t flags)
{
    last_serial = last_serial % (LS_NONE - 1) + 1;
    return ls_range_map_put(
        &ls_known_ranges.carriers,
        (struct ls_range_record){.range = range, .serial = last_serial, .flags = flags});
}

static bool was_heap(uintptr_t address)
{
    const struct ls_region *region = ls_table_region(&ls_runtime.table, address, false);
    size_t page = address % LS_REGION_SIZE / LS_TABLE_PAGE;
    return region && region->used_pages[page / 64] >> page % 64 & 1;
}

static bool is_readable(struct ls_range object)
{
    return ls_is_readable(object.start) && ls_is_readable(object.end - 1);
}

static struct ls_range_record *add_other_memory(struct ls_thread *thread, struct ls_range object)
{
    bool is_freed = was_heap(object.start) && !ls_range_has(thread->stack, object.start);
    if (is_freed || !is_readable(object))
        return NULL;
    struct ls_range pages = {ls_align_down(object.start, ls_page_size()),
                             ls_align_up(object.end, ls_page_size())};
    return ls_range_map_put(&ls_known_ranges.carriers, (struct ls_range_record){.range = pages});
}

static void cut_from_stretches(struct ls_thread *thread, void *block)
{
    size_t size = ls_usable_size(LS_HOOK_FREE, block, 0);
    struct ls_range range = {(uintptr_t)block, (uintptr_t)block + size};
    if (size <= LONGEST_LOOKED_UP && !ls_page_set_meets(&stretch_pages, range))
        return;
    ls_hold(thread, &ls_known_ranges.lock);
    ls_range_map_erase(&ls_known_ranges.carriers, range);
    ls_let_go(thread);
}

/* Nothing says where an unrecorded block begins or ends, until it is freed. An object belongs to
 * the stretch that it starts in, so a new stretch must leave the others as they are. */
static struct ls_range_record *find_stretch(struct ls_range_record *at_start,
                                            struct ls_range object)
{
    if (!is_readable(object))
        return NULL;
    if (at_start && at_start->flags & LS_CARRIER_IS_STRETCH)
        return at_start;
    struct ls_range stretch = {
        object.start, ls_min(ls_align_up(object.end, ls_page_size()),
                             ls_range_map_next_start(&ls_known_ranges.carriers, object.start))};
    ls_page_set_change(&stretch_pages, stretch, true);
    if (!ls_frees_are_watched())
        ls_sampling.before_free = cut_from_stretches;
    return add_carrier(stretch, LS_CARRIER_IS_STRETCH);
}

static struct ls_range_record *find_carrier(struct ls_thread *thread, struct ls_range object)
{
    struct ls_range_record *carrier = ls_range_map_find(&ls_known_ranges.carriers, object.start);
    if (fits(thread, carrier, object))
        return carrier;
    const struct ls_range_record *mapping =
        ls_range_map_find(&ls_known_ranges.mappings, object.start);
    if (mapping && encloses(mapping->range, object))
        return add_carrier(mapping->range, 0);
    if (ls_sampling.walks_heap)
        return find_stretch(carrier, object);
    struct ls_block block;
    if (!find_block(thread, object.start, &block))
        return add_other_memory(thread, object);
    struct ls_range extent = {block.address, block.address + ls_max(block.size, block.usable)};
    /* The flag comes last: whoever sees it must see the new serial. */
    carrier = encloses(extent, object) ? add_carrier(extent, LS_BLOCK_CARVED) : NULL;
    if (carrier)
        ls_table_flag(&ls_runtime.table, &thread->writer, block.address, LS_NONE, LS_BLOCK_CARVED);
    return carrier;
}

/* Threads may lose each other's changes here. Given-back objects are then scanned, which is safe.
 */
static void note_use(struct ls_range_record *carrier, uintptr_t pool, struct ls_range object)
{
    if (!carrier->used.end) {
        carrier->user = pool;
        carrier->used = object;
    } else if (carrier->user == pool && object.start <= carrier->used.end + LONGEST_HEADER &&
               object.end + LONGEST_HEADER >= carrier->used.start) {
        if (object.start < carrier->used.start)
            carrier->used.start = object.start;
        if (object.end > carrier->used.end)
            carrier->used.end = object.end;
    }
}

uint32_t ls_carve(struct ls_thread *thread, uintptr_t pool, struct ls_range object)
{
    size_t slot = ls_hash_word(object.start >> RECENT_SHIFT) % RECENT_CARRIERS;
    struct ls_range_record *carrier = recent[slot];
    if (!fits(thread, carrier, object)) {
        ls_hold(thread, &ls_known_ranges.lock);
        recent[slot] = carrier = find_carrier(thread, object);
        ls_let_go(thread);
    }
    if (carrier && ls_carrier_is_whole(carrier))
        note_use(carrier, pool, object);
    return carrier ? carrier->serial : LS_NONE;
}

bool ls_carrier_lives(const struct ls_range_record *carrier)
{
    struct ls_block block;
    return !(carrier->flags & LS_BLOCK_CARVED) ||
           (ls_table_look_up(&ls_runtime.table, carrier->range.start, &block) &&
            block.flags & LS_BLOCK_CARVED);
}
