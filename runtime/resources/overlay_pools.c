/* A carrier with live objects is no block itself: it lives as long as they do, and its other words
 * are roots. What is left of objects that were given back is not scanned. */
#include "runtime/resources/carriers.h"
#include "runtime/resources/objects.h"
#include "runtime/resources/overlay.h"
#include "scanner/base/sort.h"

enum { WORD = sizeof(uintptr_t), TAG_BITS = 16 };

struct pools {
    struct ls_overlay *overlay;
    ls_pool_objects objects;
    ls_ranges all_objects; /* Also those that have others in them. */
    ls_ranges carriers;    /* Those with live objects. Neighbours stay apart. */
    ls_ranges given_back;
    LS_VECTOR(uintptr_t) words;

    /* While words are collected: */
    struct ls_range own; /* Pointers into this are dropped, */
    bool is_dead;        /* and with this, all but those into carriers. */
};

static const struct ls_range_record *carrier_at(uintptr_t address)
{
    const struct ls_range_record *carrier = ls_range_map_find(&ls_known_ranges.carriers, address);
    return carrier && ls_carrier_is_whole(carrier) && ls_carrier_lives(carrier) ? carrier : NULL;
}

static struct ls_range range_of(const struct ls_pool_object *object)
{
    return (struct ls_range){object->address, object->address + object->size};
}

/* An object comes before those that lie in it. */
static int compare_objects(const void *left, const void *right, const void *context)
{
    (void)context;
    const struct ls_pool_object *a = *(const struct ls_pool_object *const *)left;
    const struct ls_pool_object *b = *(const struct ls_pool_object *const *)right;
    int order = ls_order(a->address, b->address);
    if (!order)
        order = ls_order(b->size, a->size);
    return order ? order : ls_order(b->pool, a->pool);
}

static void keep_those_with_carriers(struct pools *pools)
{
    const struct ls_range_record *carrier = NULL;
    size_t kept = 0;
    LS_FOR_EACH (item, &pools->objects) {
        const struct ls_pool_object *object = *item;
        bool is_whole = false;
        if (object->carrier != LS_NO_CARRIER) {
            if (!carrier || !ls_range_has(carrier->range, object->address))
                carrier = ls_range_map_find(&ls_known_ranges.carriers, object->address);
            if (!carrier || carrier->serial != object->carrier || !ls_carrier_lives(carrier))
                continue;
            is_whole = ls_carrier_is_whole(carrier);
        }
        if (is_whole || ls_space_at(&pools->overlay->subject->memory, object->address, 1))
            pools->objects.items[kept++] = object;
    }
    pools->objects.count = kept;
}

static bool has_inner(const struct pools *pools, size_t index)
{
    return index + 1 < pools->objects.count && pools->objects.items[index + 1]->address <
                                                   ls_max(range_of(pools->objects.items[index]).end,
                                                          pools->objects.items[index]->address + 1);
}

/* The table takes whole words. An object that starts inside one gets all of it, and one that starts
 * in the same word as the object before is judged with that. */
static void add_blocks(struct pools *pools)
{
    struct ls_overlay *overlay = pools->overlay;
    const struct ls_pool_object *const *objects = pools->objects.items;
    for (size_t i = 0, next; i < pools->objects.count; i = next) {
        struct ls_range real = range_of(objects[i]);
        uintptr_t start = ls_align_down(real.start, WORD);
        uint8_t flags = objects[i]->flags;
        next = i + 1;
        if (has_inner(pools, i))
            continue;
        for (; next < pools->objects.count && objects[next]->address < start + WORD &&
               !has_inner(pools, next);
             next++) {
            real.end = range_of(objects[next]).end;
            flags |= objects[next]->flags;
        }
        uintptr_t end = real.end;
        if (next < pools->objects.count && objects[next]->address >= start + WORD)
            end = ls_min(end, ls_align_down(objects[next]->address, WORD));
        size_t size = ls_max(end - start, real.start == start ? 0 : real.start - start + 1);
        ls_overlay_add(
            overlay,
            (struct ls_block){start, size, size, objects[i]->stack, flags, objects[i]->generation},
            real);
        ls_ranges_add(&overlay->subject->pool_objects, overlay->arena,
                      (struct ls_range){start, start + size});
        ls_ranges_add(&overlay->subject->carved, overlay->arena,
                      (struct ls_range){start, start + ls_max(size, 1)});
    }
    ls_ranges_sort(&overlay->subject->pool_objects);
}

static void note_if_carrier(void *context, const struct ls_block *block)
{
    struct pools *pools = context;
    struct ls_overlay *overlay = pools->overlay;
    struct ls_range extent = {block->address, block->address + ls_max(block->size, block->usable)};
    if (!ls_ranges_overlap(&pools->all_objects, extent))
        return;
    LS_PUSH(overlay->arena, &pools->carriers, extent);
    ls_ranges_add(&overlay->taken_out, overlay->arena, extent);
    LS_PUSH(overlay->arena, &overlay->subject->carriers,
            (struct ls_cause){{block->address, block->address + block->size}, block->stack});
}

static void find_carriers(struct pools *pools)
{
    struct ls_overlay *overlay = pools->overlay;
    LS_FOR_EACH (object, &pools->objects)
        ls_ranges_add(
            &pools->all_objects, overlay->arena,
            (struct ls_range){(*object)->address, (*object)->address + ls_max((*object)->size, 1)});
    ls_ranges_sort(&pools->all_objects);
    if (pools->objects.count)
        ls_table_each_block(overlay->subject->blocks.table, note_if_carrier, pools);
    ls_ranges_sort(&overlay->taken_out);
    LS_SORT(&overlay->subject->carriers, ls_compare_first_word, NULL);

    LS_FOR_EACH_NODE (node, &ls_known_ranges.carriers) {
        const struct ls_range_record *carrier = &node->record;
        if (!ls_carrier_is_whole(carrier) || !ls_carrier_lives(carrier))
            continue;
        if (!(carrier->flags & LS_BLOCK_CARVED) &&
            ls_ranges_overlap(&pools->all_objects, carrier->range))
            LS_PUSH(overlay->arena, &pools->carriers, carrier->range);
        ls_ranges_add_outside(&pools->given_back, overlay->arena, &pools->all_objects,
                              (struct ls_range){ls_max(carrier->used.start, carrier->range.start),
                                                ls_min(carrier->used.end, carrier->range.end)});
    }
}

static bool is_mapped(const ls_mappings *mappings, uintptr_t address)
{
    size_t next = LS_COUNT_UP_TO(mappings, address);
    return next && ls_range_has(mappings->items[next - 1].range, address);
}

/* A list of free objects may be all that leads to a carrier. */
static bool is_root(const struct pools *pools, uintptr_t word)
{
    word &= UINTPTR_MAX >> TAG_BITS;
    if (ls_range_has(pools->own, word) || !is_mapped(&pools->overlay->subject->mappings, word))
        return false;
    return !pools->is_dead ||
           (carrier_at(word) &&
            !ls_ranges_overlap(&pools->all_objects, (struct ls_range){word, word + 1}));
}

static void collect_readable(void *context, struct ls_range range)
{
    struct pools *pools = context;
    uintptr_t first = ls_align_up(range.start, WORD);
    size_t count = first < range.end ? (range.end - first) / WORD : 0;
    const uintptr_t *words = ls_space_at(&pools->overlay->subject->memory, first, count * WORD);
    for (size_t i = 0; words && i < count; i++)
        if (is_root(pools, words[i]))
            LS_PUSH(pools->overlay->arena, &pools->words, words[i]);
}

static void collect_written(void *context, struct ls_range range)
{
    const struct ls_subject *subject = ((struct pools *)context)->overlay->subject;
    if (range.end - range.start > 32 * subject->page_size)
        subject->pages.written(subject->pages.written_source, range, collect_readable, context);
    else
        collect_readable(context, range);
}

static void collect(void *context, struct ls_range range)
{
    ls_space_inside(&((struct pools *)context)->overlay->subject->memory, range, collect_written,
                    context);
}

static void collect_unless_given_back(void *context, struct ls_range range)
{
    ls_ranges_outside(&((struct pools *)context)->given_back, range, collect, context);
}

static void collect_roots(struct pools *pools)
{
    struct ls_overlay *overlay = pools->overlay;
    struct ls_subject *subject = overlay->subject;
    LS_FOR_EACH (carrier, &pools->carriers) {
        pools->own = *carrier;
        ls_ranges_outside(&pools->all_objects, *carrier, collect_unless_given_back, pools);
        ls_ranges_add(&subject->carved, overlay->arena, *carrier);
    }
    for (size_t i = 0; i < pools->objects.count; i++) {
        pools->own = range_of(pools->objects.items[i]);
        if (!has_inner(pools, i))
            continue;
        ls_ranges_outside(&subject->pool_objects, pools->own, collect, pools);
        ls_ranges_add(&subject->carved, overlay->arena, pools->own);
    }
    pools->is_dead = true;
    LS_FOR_EACH (range, &pools->given_back) {
        const struct ls_range_record *carrier = carrier_at(range->start);
        pools->own = carrier ? carrier->range : *range;
        collect(pools, *range);
        /* A carrier with objects is not scanned anyway. */
        if (!ls_ranges_overlap(&pools->all_objects, pools->own))
            ls_ranges_add(&subject->unread, overlay->arena, *range);
    }
    LS_PUSH(overlay->arena, &subject->held,
            (struct ls_held_words){"a pool's own memory", pools->words.items, pools->words.count});
}

ls_error ls_overlay_add_pools(struct ls_overlay *overlay)
{
    struct pools pools = {.overlay = overlay};
    ls_error error = ls_objects_list(&pools.objects, overlay->arena);
    if (error || !ls_known_ranges.carriers.head.next[0])
        return error;
    LS_SORT(&pools.objects, compare_objects, NULL);
    keep_those_with_carriers(&pools);
    find_carriers(&pools);
    add_blocks(&pools);
    collect_roots(&pools);
    return NULL;
}
