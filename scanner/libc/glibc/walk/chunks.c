/* Steps from chunk to chunk. */
#include "scanner/libc/glibc/walk/walker.h"

enum {
    HEADER = sizeof(struct ls_chunk_header),
    /* Too small for a block, it marks the end of memory that could not be extended. */
    FENCE = HEADER,
    LONGEST_FENCES = 3 * FENCE,
    PREFETCH_DISTANCE = 1024,
};

struct run {
    struct ls_walker *walker;
    const struct ls_stretch *stretch;
    bool is_trial; /* Nothing is visited. */
    const struct ls_piece *piece;
    uintptr_t at;
};

LS_INLINE const struct ls_chunk_header *header_at(struct run *run, uintptr_t chunk)
{
    if (LS_UNLIKELY(!run->piece || chunk + HEADER > run->piece->range.end))
        run->piece =
            ls_space_piece(run->walker->walk->space, (struct ls_range){chunk, chunk + HEADER});
    return run->piece ? ls_piece_at(run->piece, chunk) : NULL;
}

static void visit_own(const struct run *run, uintptr_t start, uintptr_t end)
{
    const struct ls_heap_walk *walk = run->walker->walk;
    if (!run->is_trial && start < end)
        walk->visit(walk->context, &(struct ls_chunk){.state = LS_CHUNK_OWN,
                                                      .arena = run->stretch->arena,
                                                      .extent = {start, end},
                                                      .address = start});
}

/* A block uses the first word of the next header, so extents begin one word into theirs. */
LS_INLINE void visit(const struct run *run, enum ls_chunk_state state, size_t size)
{
    const struct ls_heap_walk *walk = run->walker->walk;
    uintptr_t start = run->at + sizeof(size_t);
    uintptr_t end = run->at + size + (state == LS_CHUNK_TOP ? 0 : sizeof(size_t));
    if (!run->is_trial)
        walk->visit(walk->context, &(struct ls_chunk){.state = state,
                                                      .arena = run->stretch->arena,
                                                      .extent = {start, end},
                                                      .address = run->at + HEADER,
                                                      .usable = end - run->at - HEADER});
}

/* What only looked like an empty cache is passed over. Any other that is missed stays first. */
LS_INLINE enum ls_chunk_state reserved_state(struct ls_walker *walker, uintptr_t chunk)
{
    enum ls_chunk_state state = LS_CHUNK_LIVE;
    for (; walker->reserved_met < walker->reserved.count; walker->reserved_met++) {
        const struct ls_reserved_chunk *next = &walker->reserved.items[walker->reserved_met];
        if (next->chunk == chunk)
            state = next->state;
        else if (next->chunk > chunk || next->state != LS_CHUNK_OWN)
            break;
    }
    return state;
}

/* Where the memory ends if fences begin here, or else 0. */
static uintptr_t end_of_fences(const struct run *run, const struct ls_chunk_header *header)
{
    uintptr_t end = ls_align_up(run->at + 1, run->walker->walk->page_size);
    size_t size = ls_chunk_size(header);
    if (end - run->at > LONGEST_FENCES || end > run->stretch->range.end)
        return 0;
    const struct ls_chunk_header *last = ls_walker_header(run->walker, end - HEADER);
    if (!last || end - run->at == HEADER)
        return 0;
    if (run->stretch->kind == LS_STRETCH_MAIN)
        return size == FENCE && ls_chunk_size(last) == FENCE ? end : 0;
    return end == run->stretch->range.end && run->at + size == end - HEADER && !ls_chunk_size(last)
               ? end
               : 0;
}

/* NULL where no chunk can follow. */
LS_INLINE const struct ls_chunk_header *header_after(struct run *run, size_t size)
{
    uintptr_t next = run->at + size;
    return size == FENCE || next == run->stretch->range.end ? NULL : header_at(run, next);
}

static const char *end_at_top(struct run *run, size_t size)
{
    if ((run->at + size) % run->walker->walk->page_size)
        return "the size is wrong of the last chunk";
    visit(run, LS_CHUNK_TOP, size);
    run->at += size;
    return NULL;
}

LS_INLINE bool agrees_with_next(const struct ls_chunk_header *header,
                                const struct ls_chunk_header *next, size_t used_flags)
{
    return next->size & LS_CHUNK_FOLLOWS_USED
               ? (header->size & LS_CHUNK_FLAGS & ~LS_CHUNK_FOLLOWS_USED) == used_flags
               : next->previous == ls_chunk_size(header);
}

/* Goes on to the top chunk or a fence, and leaves `at` beyond it. Gives what is wrong, or NULL. */
static const char *step_through(struct run *run)
{
    const uintptr_t top = run->walker->arenas.items[run->stretch->arena].top;
    const uintptr_t limit = run->stretch->range.end;
    const size_t used_flags = run->stretch->arena ? LS_CHUNK_IN_FURTHER_ARENA : 0;
    const struct ls_chunk_header *header = header_at(run, run->at);
    while (header) {
        size_t size = ls_chunk_size(header);
        if (size % LS_CHUNK_ALIGNMENT || size < FENCE || size > limit - run->at)
            return "the size is wrong of the chunk";
        if (LS_UNLIKELY(run->at == top))
            return end_at_top(run, size);
        uintptr_t end = size <= LS_SMALLEST_CHUNK && !(header->size & used_flags)
                            ? end_of_fences(run, header)
                            : 0;
        if (LS_UNLIKELY(end)) {
            visit_own(run, run->at + sizeof(size_t), end);
            run->at = end;
            return NULL;
        }
        const struct ls_chunk_header *next = header_after(run, size);
        if (!next || (run->is_trial && !run->walker->steps_left))
            return "the size is wrong of the chunk";
        __builtin_prefetch((const char *)next + PREFETCH_DISTANCE);
        run->walker->steps_left -= run->is_trial;
        bool is_used = next->size & LS_CHUNK_FOLLOWS_USED;
        if (!agrees_with_next(header, next, used_flags))
            return "the next header disagrees with the chunk";
        if (!run->is_trial)
            visit(run, is_used ? reserved_state(run->walker, run->at) : LS_CHUNK_FREE, size);
        run->at += size;
        header = next;
    }
    return "memory is missing";
}

/* Nothing ever wrote before the first chunk of fresh memory. */
uintptr_t ls_walker_try_run(struct ls_walker *walker, uintptr_t start, uintptr_t limit)
{
    struct ls_stretch stretch = {{start, limit}, start, LS_STRETCH_MAIN, 0};
    struct run run = {walker, &stretch, true, NULL, start};
    const struct ls_chunk_header *header = header_at(&run, start);
    walker->steps_left -= walker->steps_left > 0;
    if (!header || header->previous || (header->size & LS_CHUNK_FLAGS) != LS_CHUNK_FOLLOWS_USED)
        return 0;
    return step_through(&run) ? 0 : run.at;
}

static ls_error visit_arena_stretch(struct ls_walker *walker, const struct ls_stretch *stretch)
{
    struct run run = {walker, stretch, false, NULL, stretch->first_chunk};
    uintptr_t top = walker->arenas.items[stretch->arena].top, limit = stretch->range.end;
    for (uintptr_t start = stretch->range.start; run.at < limit; start = run.at) {
        visit_own(&run, start, run.at + sizeof(size_t));
        const char *wrong = step_through(&run);
        if (wrong)
            return ls_walker_damage(walker, wrong, run.at);
        ls_ranges_add(&walker->walk->memory, walker->arena, (struct ls_range){start, run.at});
        if (run.at == limit)
            return NULL;
        if (stretch->kind != LS_STRETCH_MAIN || ls_range_has((struct ls_range){start, run.at}, top))
            break;
        /* Somebody else called sbrk, and only trying shows where the chunks go on. */
        while (run.at < limit && walker->steps_left && !ls_walker_try_run(walker, run.at, limit))
            run.at += LS_CHUNK_ALIGNMENT;
    }
    return ls_walker_damage(walker, "the chunks do not reach the end of their heap", limit);
}

static void visit_mapped(struct ls_walker *walker, const struct ls_stretch *stretch)
{
    struct ls_heap_walk *walk = walker->walk;
    uintptr_t address = stretch->first_chunk + HEADER;
    size_t size = ls_chunk_size(ls_walker_header(walker, stretch->first_chunk));
    bool fills_mapping = stretch->first_chunk + size == stretch->range.end;
    walk->visit(walk->context,
                &(struct ls_chunk){.state = LS_CHUNK_LIVE,
                                   .has_own_mapping = true,
                                   .extent = stretch->range,
                                   .address = address,
                                   .usable = size - (fills_mapping ? HEADER : sizeof(size_t))});
    ls_ranges_add(&walk->memory, walker->arena, stretch->range);
}

static ls_error visit_stretches(struct ls_walker *walker)
{
    LS_FOR_EACH (stretch, &walker->stretches) {
        ls_error error = NULL;
        if (stretch->kind == LS_STRETCH_MAPPED)
            visit_mapped(walker, stretch);
        else
            error = visit_arena_stretch(walker, stretch);
        if (error)
            return error;
    }
    reserved_state(walker, UINTPTR_MAX);
    return walker->reserved_met == walker->reserved.count
               ? NULL
               : ls_walker_damage(walker, "a list of freed blocks leads to no chunk",
                                  walker->reserved.items[walker->reserved_met].chunk);
}

ls_error ls_heap_walk(struct ls_heap_walk *walk, struct ls_arena *arena)
{
    struct ls_walker walker = {.walk = walk, .arena = arena};
    /* Enough to try every place and step through every chunk, twice. */
    LS_FOR_EACH (piece, &walk->space->pieces)
        walker.steps_left += (piece->range.end - piece->range.start) / (LS_CHUNK_ALIGNMENT / 4);
    ls_error error = ls_walker_find_arenas(&walker);
    if (!error && walker.arenas.count) {
        error = ls_walker_find_stretches(&walker);
        error = error ? error : ls_walker_find_reserved(&walker);
        error = error || arena->failed ? error : visit_stretches(&walker);
    }
    walk->arenas = (uint32_t)walker.arenas.count;
    return arena->failed ? "out of memory" : error;
}
