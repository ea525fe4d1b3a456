#include "scanner/mark/leaks.h"

#include "scanner/base/sort.h"

#define FOR_EACH_TARGET(target, leaks, leak)                    \
    for (size_t edge = (leaks)->items[leak].first_edge, target; \
         edge < (leaks)->items[(leak) + 1].first_edge &&        \
         ((target) = (leaks)->edges.items[edge], true);         \
         edge++)

struct collector {
    struct ls_leaks *leaks;
    const struct ls_heap *heap;
    struct ls_arena *arena;
};

static void add_edge(struct collector *collector, struct ls_place place)
{
    if (!(place.region->marks[place.cell] & place.bit))
        LS_PUSH(collector->arena, &collector->leaks->edges, (uint32_t)ls_heap_number(place, true));
}

static void collect_edge(void *context, uintptr_t word, uintptr_t at)
{
    (void)at;
    struct collector *collector = context;
    struct ls_place place;
    if (ls_heap_find(collector->heap, word, &place))
        add_edge(collector, place);
    if (collector->heap->tight_arrays && ls_heap_find_empty_array(collector->heap, word, &place))
        add_edge(collector, place);
}

static void collect_leak(void *context, struct ls_place place, const struct ls_block *block)
{
    struct collector *collector = context;
    struct ls_leaks *leaks = collector->leaks;
    leaks->items[leaks->count++] = (struct ls_leak){.address = block->address,
                                                    .size = block->size,
                                                    .first_edge = leaks->edges.count,
                                                    .stack = block->stack,
                                                    .flags = block->flags};
    ls_heap_scan_block(collector->heap, place, block, collect_edge, collector);
}

void ls_leaks_collect(struct ls_leaks *leaks, struct ls_heap *heap, struct ls_arena *arena)
{
    size_t count = ls_heap_number_blocks(heap, true, arena);
    arena->failed |= count >= LS_NONE;
    *leaks = (struct ls_leaks){.items = LS_NEW(arena, struct ls_leak, count + 1)};
    if (arena->failed || !count)
        return;
    ls_heap_each_block(heap, true, collect_leak, &(struct collector){leaks, heap, arena});
    leaks->items[count].first_edge = leaks->edges.count;
}

void ls_leaks_spread_excuses(struct ls_leaks *leaks, struct ls_arena *arena)
{
    LS_VECTOR(uint32_t) pending = {0};
    for (uint32_t leak = 0; leak < leaks->count; leak++)
        if (leaks->items[leak].excused)
            LS_PUSH(arena, &pending, leak);
    while (pending.count) {
        uint32_t leak = pending.items[--pending.count];
        FOR_EACH_TARGET (target, leaks, leak) {
            if (!leaks->items[target].excused) {
                leaks->items[target].excused = true;
                LS_PUSH(arena, &pending, (uint32_t)target);
            }
        }
    }
}

struct ranking {
    const struct ls_leak *items;
    const uint64_t *stack_ranks;
};

/* Largest first, then by stack. */
static int compare_claims(const void *left, const void *right, const void *context)
{
    const struct ranking *ranking = context;
    const struct ls_leak *a = &ranking->items[*(const uint32_t *)left];
    const struct ls_leak *b = &ranking->items[*(const uint32_t *)right];
    if (a->size != b->size)
        return ls_order(b->size, a->size);
    if (a->stack != b->stack)
        return ls_order(ranking->stack_ranks[a->stack], ranking->stack_ranks[b->stack]);
    return ls_order(a->address, b->address);
}

/* Tarjan's strongly connected components, with the call stack in an array. */
struct components {
    const struct ls_leaks *leaks;
    uint32_t *low;       /* 0 until visited. */
    uint32_t *component; /* Its first leak plus one; 0 while still open. */
    uint32_t *open;
    struct visit {
        uint32_t leak, number;
        size_t next_edge;
    } * path;
    uint32_t visited, open_count, depth;
};

static void enter(struct components *search, uint32_t leak)
{
    search->low[leak] = ++search->visited;
    search->open[search->open_count++] = leak;
    search->path[search->depth++] =
        (struct visit){leak, search->visited, search->leaks->items[leak].first_edge};
}

static void find_components_from(struct components *search, uint32_t start)
{
    const struct ls_leaks *leaks = search->leaks;
    for (enter(search, start); search->depth;) {
        struct visit *top = &search->path[search->depth - 1];
        if (top->next_edge == leaks->items[top->leak + 1].first_edge) {
            search->depth--;
            while (search->low[top->leak] == top->number && !search->component[top->leak])
                search->component[search->open[--search->open_count]] = top->leak + 1;
            continue;
        }
        uint32_t target = leaks->edges.items[top->next_edge];
        if (!leaks->items[target].excused && !search->low[target]) {
            enter(search, target); /* This edge is looked at again on the way back. */
            continue;
        }
        if (search->low[target] && !search->component[target])
            search->low[top->leak] = (uint32_t)ls_min(search->low[top->leak], search->low[target]);
        top->next_edge++;
    }
}

/* The direct leaks: the best claim of each component that no other leads into. */
static size_t find_direct(struct ls_leaks *leaks, const struct ranking *ranking, uint32_t *direct,
                          struct ls_arena *arena)
{
    struct components search = {.leaks = leaks,
                                .low = LS_NEW(arena, uint32_t, leaks->count),
                                .component = LS_NEW(arena, uint32_t, leaks->count),
                                .open = LS_NEW(arena, uint32_t, leaks->count),
                                .path = LS_NEW(arena, struct visit, leaks->count)};
    enum { ENTERED = 1, CYCLIC = 2 };
    uint8_t *traits = LS_NEW(arena, uint8_t, leaks->count + 1);
    uint32_t *best = LS_NEW(arena, uint32_t, leaks->count + 1);
    if (arena->failed)
        return 0;
    for (uint32_t leak = 0; leak < leaks->count; leak++)
        if (!leaks->items[leak].excused && !search.low[leak])
            find_components_from(&search, leak);

    for (uint32_t leak = 0; leak < leaks->count; leak++) {
        uint32_t own = search.component[leak];
        if (!own)
            continue;
        /* A short std::string or an empty list points to itself, which nobody calls a cycle. */
        FOR_EACH_TARGET (target, leaks, leak)
            if (target != leak)
                traits[search.component[target]] |=
                    search.component[target] == own ? CYCLIC : ENTERED;
        uint32_t rival = best[own] - 1;
        if (rival == LS_NONE || compare_claims(&leak, &rival, ranking) < 0)
            best[own] = leak + 1;
    }
    size_t count = 0;
    for (uint32_t leak = 0; leak < leaks->count; leak++) {
        uint32_t own = search.component[leak];
        if (own && best[own] == leak + 1 && !(traits[own] & ENTERED)) {
            leaks->items[leak].stands_for_cycle = traits[own] & CYCLIC;
            direct[count++] = leak;
        }
    }
    return count;
}

static void claim_from(struct ls_leaks *leaks, uint32_t direct)
{
    size_t next = leaks->order.count;
    leaks->items[direct].owner = direct;
    leaks->order.items[leaks->order.count++] = direct;
    for (; next < leaks->order.count; next++) {
        uint32_t leak = leaks->order.items[next];
        FOR_EACH_TARGET (target, leaks, leak) {
            struct ls_leak *child = &leaks->items[target];
            if (child->owner == LS_NONE && !child->excused) {
                child->owner = direct;
                child->parent = leak;
                leaks->order.items[leaks->order.count++] = (uint32_t)target;
            }
        }
    }
}

void ls_leaks_classify(struct ls_leaks *leaks, const uint64_t *stack_ranks, struct ls_arena *arena)
{
    struct ranking ranking = {leaks->items, stack_ranks};
    uint32_t *direct = LS_NEW(arena, uint32_t, leaks->count);
    leaks->order.count = 0;
    if (!leaks->count || !direct || !LS_RESERVE(arena, &leaks->order, leaks->count))
        return;
    for (size_t i = 0; i < leaks->count; i++) {
        leaks->items[i].owner = leaks->items[i].parent = LS_NONE;
        leaks->items[i].stands_for_cycle = false;
    }
    size_t count = find_direct(leaks, &ranking, direct, arena);

    /* The order matters only among those that point to something, and could claim the same. */
    size_t rivals = 0;
    for (size_t i = 0; i < count; i++) {
        if (leaks->items[direct[i]].first_edge == leaks->items[direct[i] + 1].first_edge)
            claim_from(leaks, direct[i]);
        else
            direct[rivals++] = direct[i];
    }
    ls_sort(direct, rivals, sizeof *direct, compare_claims, &ranking);
    for (size_t i = 0; i < rivals; i++)
        claim_from(leaks, direct[i]);
}

uint32_t ls_leaks_cycle_end(const struct ls_leaks *leaks, size_t from)
{
    uint32_t direct = leaks->order.items[from];
    for (size_t at = from + 1; at < leaks->order.count; at++) {
        FOR_EACH_TARGET (target, leaks, leaks->order.items[at])
            if (target == direct)
                return leaks->order.items[at];
    }
    return direct;
}
