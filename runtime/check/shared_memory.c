#include "runtime/check/shared_memory.h"

#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/mark/filter.h"
#include "scanner/pages/alias.h"

enum {
    TAG_BITS = 16,
    STEP = 256 << 10,
    MOST_ROUNDS = 4,
    LITTLE_LEFT = 4 << 20,
    MOST_WORDS = 4 << 20
};

struct pass {
    struct ls_sieve *sieve;
    struct ls_arena *arena;
    ls_ranges targets; /* Where a block can be. */
    uintptr_t *buffer; /* NULL for memory that is known to be readable. */
    size_t bytes;
    const struct ls_pages *pages;
    const ls_mappings *mappings;
};

static ls_ranges own_memory(struct ls_arena *arena)
{
    ls_ranges own = {0};
    struct ls_range range;
    for (size_t cursor = 0; ls_memory_next_mapping(&cursor, &range);)
        ls_ranges_add(&own, arena, range);
    ls_ranges_sort(&own);
    return own;
}

static void aim(struct pass *pass, const ls_mappings *mappings)
{
    pass->targets.count = pass->bytes = 0;
    pass->mappings = mappings;
    LS_FOR_EACH (mapping, mappings)
        if (mapping->kind != LS_MAPPING_FOREIGN && mapping->kind != LS_MAPPING_SHARED_MEMORY)
            ls_ranges_add(&pass->targets, pass->arena, mapping->range);
}

static bool has_overflowed(const struct ls_sieve *sieve)
{
    return sieve->words.count > MOST_WORDS;
}

static void sift_words(struct pass *pass, const uintptr_t *words, size_t count)
{
    const uintptr_t mask = UINTPTR_MAX >> TAG_BITS;
    struct ls_range bounds = {pass->targets.items->start,
                              pass->targets.items[pass->targets.count - 1].end};
    ls_filter_fn *filter = ls_best_filter();
    for (size_t at = 0; at < count; at += LS_FILTER_WORDS) {
        for (uint64_t hits = filter(words + at, ls_min(count - at, LS_FILTER_WORDS), bounds, mask);
             hits; hits &= hits - 1) {
            uintptr_t word = words[at + (size_t)__builtin_ctzll(hits)];
            if (ls_ranges_overlap(&pass->targets,
                                  (struct ls_range){word & mask, (word & mask) + 1}))
                LS_PUSH(pass->arena, &pass->sieve->words, word);
        }
    }
}

static void sift(void *context, struct ls_range range)
{
    struct pass *pass = context;
    pass->bytes += range.end - range.start;
    while (range.start < range.end && pass->targets.count && !has_overflowed(pass->sieve)) {
        size_t size = ls_min(range.end - range.start, STEP);
        if (pass->buffer)
            size = ls_copy_if_mapped(pass->buffer, range.start, size);
        sift_words(pass, pass->buffer ? pass->buffer : (const uintptr_t *)range.start,
                   size / sizeof(uintptr_t));
        range.start += size ? size : ls_page_size();
    }
}

static void sift_alias(void *context, struct ls_range part, uintptr_t bytes)
{
    sift(context, (struct ls_range){bytes, bytes + (part.end - part.start)});
}

static void sift_unmapped(void *context, struct ls_range range)
{
    const struct pass *pass = context;
    ls_read_by_alias(pass->pages, pass->mappings, range, sift_alias, context);
}

static bool is_worth_sifting(const struct ls_mapping *mapping)
{
    return mapping->kind == LS_MAPPING_SHARED_MEMORY && mapping->readable && !mapping->executable &&
           !ls_mapping_is_secret(mapping) && !ls_memory_owns(mapping->range);
}

/* The kernel writes to its rings without a page fault. */
static bool can_be_tracked(const struct ls_mapping *mapping)
{
    return is_worth_sifting(mapping) && !ls_mapping_is_kernels(mapping);
}

static size_t bytes_in(const ls_ranges *ranges)
{
    size_t bytes = 0;
    LS_FOR_EACH (range, ranges)
        bytes += range->end - range->start;
    return bytes;
}

static void note(void *context, struct ls_range range)
{
    struct ls_readable *list = context;
    ls_ranges_add(&list->ranges, list->arena, range);
}

/* The pages with data in them, of the mappings that are `wanted`. */
static struct ls_readable pages_in_use(const ls_mappings *wanted, bool was_forked,
                                       struct ls_arena *arena)
{
    struct ls_pages pages;
    ls_pages_open(&pages, wanted, arena);
    struct ls_readable used = {
        .pages = &pages, .mappings = wanted, .arena = arena, .was_forked = was_forked};
    ls_readable_add_shared(&used, &(ls_ranges){0}, &(ls_ranges){0});
    ls_pages_close(&pages);
    used.pages = NULL;
    return used;
}

/* Each round lists the mappings after it has protected the pages. So a pointer into a mapping that
 * it does not know is in a page that the next round takes again. */
static void sift_while_running(struct ls_sieve *sieve, struct ls_readable todo)
{
    struct pass pass = {sieve, todo.arena, .buffer = ls_arena_alloc(todo.arena, STEP, 1),
                        .pages = todo.pages};
    for (int round = 1; pass.buffer; round++) {
        ls_mappings mappings = {0};
        if (todo.doubt || ls_mappings_read(&mappings, pass.arena))
            break;
        aim(&pass, &mappings);
        LS_FOR_EACH (range, &todo.ranges)
            sift_unmapped(&pass, *range);
        if (round == MOST_ROUNDS || pass.bytes <= LITTLE_LEFT)
            return;
        todo.ranges.count = 0;
        LS_FOR_EACH (range, &sieve->tracked)
            if (!ls_write_tracker_take(&sieve->tracker, *range, true, note, &todo))
                todo.doubt = "a mapping has changed";
    }
    sieve->tracked.count = sieve->words.count = 0;
}

void ls_sieve_begin(struct ls_sieve *sieve, bool was_forked, struct ls_arena *arena)
{
    ls_mappings all = {0}, wanted = {0}, tracked = {0};
    size_t bytes = 0;
    if (ls_mappings_read(&all, arena))
        return;
    LS_FOR_EACH (mapping, &all)
        if (can_be_tracked(mapping) && LS_PUSH(arena, &wanted, *mapping))
            bytes += mapping->range.end - mapping->range.start;
    if (bytes <= LS_MOST_SHARED_BYTES)
        return;
    /* Tracking takes page tables even for the holes, so it is not for what is mostly holes. */
    struct ls_readable used = pages_in_use(&wanted, was_forked, arena);
    if (bytes_in(&used.ranges) <= ls_max(LS_MOST_SHARED_BYTES, bytes / 64))
        return;
    sieve->is_tracking = true;
    if (!ls_write_tracker_open(&sieve->tracker))
        return;
    LS_FOR_EACH (mapping, &wanted)
        if (ls_write_tracker_add(&sieve->tracker, mapping->range) &&
            LS_PUSH(arena, &tracked, *mapping))
            LS_PUSH(arena, &sieve->tracked, mapping->range);
    struct ls_pages pages;
    used = pages_in_use(&tracked, was_forked, arena);
    used.pages = &pages;
    ls_pages_open(&pages, &tracked, arena);
    sift_while_running(sieve, used);
    ls_pages_close(&pages);
}

/* Gives what need not be read any more. */
static ls_ranges sift_written(struct pass *pass, const ls_ranges *whole)
{
    struct ls_sieve *sieve = pass->sieve;
    ls_ranges done = {0};
    pass->buffer = sieve->tracked.count ? ls_arena_alloc(pass->arena, STEP, 1) : NULL;
    LS_FOR_EACH (range, &sieve->tracked)
        if (pass->buffer && !ls_ranges_overlap(whole, *range) &&
            ls_write_tracker_take(&sieve->tracker, *range, false, sift, pass))
            ls_ranges_add(&done, pass->arena, *range);
    pass->buffer = NULL;
    return has_overflowed(sieve) ? (ls_ranges){0} : done;
}

void ls_sieve_finish(struct ls_sieve *sieve, struct ls_readable *shared,
                     const ls_ranges *registered, const ls_ranges *whole)
{
    struct pass pass = {.sieve = sieve, .arena = shared->arena, .pages = shared->pages};
    aim(&pass, shared->mappings);
    ls_ranges done = sift_written(&pass, whole), ignored = own_memory(pass.arena);
    /* A mapping that has grown since is read again, whole. */
    LS_FOR_EACH (mapping, shared->mappings)
        if (ls_ranges_cover(&done, mapping->range))
            ls_ranges_add(&sieve->sifted, pass.arena, mapping->range);
    LS_FOR_EACH (range, &sieve->sifted)
        ls_ranges_add(&ignored, pass.arena, *range);
    ls_ranges_sort(&ignored);
    ls_readable_add_shared(shared, registered, &ignored);
    if (bytes_in(&shared->ranges) <= LS_MOST_SHARED_BYTES)
        return;

    ls_ranges rest = {0};
    size_t sound = sieve->words.count;
    done = (ls_ranges){0};
    LS_FOR_EACH (mapping, shared->mappings) {
        if (is_worth_sifting(mapping) && !ls_ranges_overlap(whole, mapping->range)) {
            ls_ranges_inside(&shared->ranges, mapping->range,
                             shared->has_pager ? sift : sift_unmapped, &pass);
            ls_ranges_add(&done, pass.arena, mapping->range);
        }
    }
    LS_FOR_EACH (range, &shared->ranges)
        ls_ranges_add_outside(&rest, pass.arena, &done, *range);
    if (has_overflowed(sieve)) {
        sieve->words.count = sound;
        return;
    }
    shared->ranges = rest;
    LS_FOR_EACH (range, &done)
        ls_ranges_add(&sieve->sifted, pass.arena, *range);
    ls_ranges_sort(&sieve->sifted);
}

void ls_sieve_stop_tracking(struct ls_sieve *sieve)
{
    if (sieve->is_tracking)
        ls_write_tracker_close(&sieve->tracker);
    sieve->is_tracking = false;
    sieve->tracked.count = 0;
}
