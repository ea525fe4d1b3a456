/* Direct and indirect leaks against a table of the distances between all blocks. */
#include "scanner/mark/leaks.h"
#include "test/unit/scanner/random_heap.h"

enum { MOST_BLOCKS = 60, FAR = 1000 };

static const uint64_t stack_ranks[HEAP_STACKS] = {3, 0, 4, 1, 2};

/* The fewest pointers, at least one, that lead from one block to another. */
static int distance[MOST_BLOCKS][MOST_BLOCKS];
static size_t cycles_seen;

static void measure(struct random_heap *made)
{
    size_t count = made->blocks.count;
    for (size_t from = 0; from < count; from++) {
        for (size_t to = 0; to < count; to++)
            distance[from][to] = FAR;
        block_list children = {0};
        list_children(made, from, &children);
        LS_FOR_EACH (child, &children)
            distance[from][*child] = 1;
    }
    for (size_t via = 0; via < count; via++)
        for (size_t from = 0; from < count; from++)
            for (size_t to = 0; to < count; to++)
                if (distance[from][via] + distance[via][to] < distance[from][to])
                    distance[from][to] = distance[from][via] + distance[via][to];
}

static bool leads(size_t from, size_t to)
{
    return from == to || distance[from][to] < FAR;
}

struct graph {
    const struct ls_block *blocks;
    struct ls_leaks leaks;
    size_t block_of[MOST_BLOCKS]; /* By leak. */
};

static bool leak_leads(const struct graph *graph, size_t from, size_t to)
{
    return !graph->leaks.items[from].excused && leads(graph->block_of[from], graph->block_of[to]);
}

static bool has_better_claim(const struct graph *graph, size_t left, size_t right)
{
    const struct ls_block *a = &graph->blocks[graph->block_of[left]];
    const struct ls_block *b = &graph->blocks[graph->block_of[right]];
    if (a->size != b->size)
        return a->size > b->size;
    return a->stack != b->stack ? stack_ranks[a->stack] < stack_ranks[b->stack] : left < right;
}

static bool is_direct(const struct graph *graph, size_t leak)
{
    for (size_t other = 0; other < graph->leaks.count; other++)
        if (leak_leads(graph, other, leak) &&
            (!leak_leads(graph, leak, other) || has_better_claim(graph, other, leak)))
            return false;
    return true;
}

static size_t owner_of(const struct graph *graph, size_t leak)
{
    size_t owner = LS_NONE;
    for (size_t other = 0; other < graph->leaks.count; other++)
        if (leak_leads(graph, other, leak) && is_direct(graph, other) &&
            (owner == LS_NONE || has_better_claim(graph, other, owner)))
            owner = other;
    return owner;
}

/* Also checks that each step is a pointer. */
static int steps_from_owner(const struct graph *graph, uint32_t leak)
{
    int steps = 0;
    for (uint32_t parent; (parent = graph->leaks.items[leak].parent) != LS_NONE; leak = parent) {
        CHECK_EQUAL(distance[graph->block_of[parent]][graph->block_of[leak]], 1);
        CHECK(++steps < MOST_BLOCKS);
    }
    CHECK_EQUAL(graph->leaks.items[leak].owner, leak);
    return steps;
}

static void check_leak(const struct graph *graph, size_t position)
{
    uint32_t leak = graph->leaks.order.items[position];
    const struct ls_leak *found = &graph->leaks.items[leak];
    size_t block = graph->block_of[leak];
    CHECK_EQUAL(found->owner, owner_of(graph, leak));
    bool direct = found->owner == leak;
    CHECK_EQUAL(steps_from_owner(graph, leak),
                direct ? 0 : distance[graph->block_of[found->owner]][block]);
    size_t way_round = FAR;
    for (size_t i = 0; i < graph->leaks.count; i++) {
        size_t other = graph->block_of[i];
        if (other != block)
            way_round = ls_min(way_round, (size_t)distance[block][other] + distance[other][block]);
    }
    CHECK_EQUAL(found->stands_for_cycle, direct && way_round < FAR);
    if (found->stands_for_cycle) {
        uint32_t end = ls_leaks_cycle_end(&graph->leaks, position);
        CHECK_EQUAL(distance[graph->block_of[end]][block], 1);
        CHECK_EQUAL(steps_from_owner(graph, end) + 1, way_round);
        cycles_seen++;
    }
}

/* One root keeps a block and all that it leads to. */
static void collect(struct graph *graph, struct random_heap *made)
{
    struct ls_marker *marker =
        ls_marker_open(&made->heap, (struct ls_marker_settings){0}, &made->arena);
    CHECK(marker);
    uintptr_t root = random_pointer(made);
    ls_marker_add(marker, root, 0);
    ls_marker_run(marker);
    CHECK(ls_marker_close(marker));
    ls_leaks_collect(&graph->leaks, &made->heap, &made->arena);

    block_list kept = {0};
    list_targets(made, root, &kept);
    size_t count = 0;
    for (size_t block = 0; block < made->blocks.count; block++) {
        bool reached = false;
        LS_FOR_EACH (start, &kept)
            reached |= leads(*start, block);
        if (!reached)
            graph->block_of[count++] = block;
    }
    CHECK_EQUAL(graph->leaks.count, count);
    for (size_t leak = 0; leak < count; leak++)
        CHECK_EQUAL(graph->leaks.items[leak].address, graph->blocks[graph->block_of[leak]].address);
}

static void classifies_a_random_graph(uint64_t seed)
{
    seed_random(seed);
    struct random_heap *made = start_heap(3 + seed % 2, seed / 2 % 2);
    size_t count = 1 + random_below(seed % 3 ? 12 : MOST_BLOCKS);
    append_random_blocks(made, count, seed % 16 == 0);
    add_random_pointers(made, random_below(3 * count));
    open_heap(made, (struct ls_range){0});
    measure(made);
    struct graph graph = {.blocks = made->blocks.items};
    collect(&graph, made);

    struct ls_leaks *leaks = &graph.leaks;
    size_t excuse = random_below(2 * leaks->count + 1);
    if (excuse < leaks->count)
        leaks->items[excuse].excused = true;
    ls_leaks_spread_excuses(leaks, &made->arena);
    ls_leaks_classify(leaks, stack_ranks, &made->arena);

    bool listed[MOST_BLOCKS] = {0};
    for (size_t position = 0; position < leaks->order.count; position++) {
        uint32_t leak = leaks->order.items[position];
        uint32_t parent = leaks->items[leak].parent;
        CHECK(!listed[leak] && (parent == LS_NONE || listed[parent]));
        listed[leak] = true;
        check_leak(&graph, position);
    }
    for (size_t leak = 0; leak < leaks->count; leak++) {
        bool excused = excuse < leaks->count && leads(graph.block_of[excuse], graph.block_of[leak]);
        CHECK(leaks->items[leak].excused == excused && listed[leak] == !excused);
    }
    end_heap(made);
}

/* Deep enough to overflow the stack of a search that recurses. */
static void blames_the_largest_block_of_a_long_ring(void)
{
    enum { LENGTH = 300000, LARGEST = 12345 };
    struct random_heap *made = start_heap(4, false);
    for (size_t i = 0; i < LENGTH; i++)
        append_block(made, i == LARGEST ? 9 : 8, 16, 0);
    for (size_t i = 0; i < LENGTH; i++)
        *(uintptr_t *)made->blocks.items[i].address = made->blocks.items[(i + 1) % LENGTH].address;
    open_heap(made, (struct ls_range){0});
    struct ls_leaks leaks;
    ls_leaks_collect(&leaks, &made->heap, &made->arena);
    ls_leaks_classify(&leaks, stack_ranks, &made->arena);
    CHECK_EQUAL(leaks.order.count, LENGTH);
    for (size_t i = 0; i < LENGTH; i++)
        CHECK_EQUAL(leaks.items[i].owner, LARGEST);
    CHECK_EQUAL(ls_leaks_cycle_end(&leaks, 0), LARGEST - 1);
    end_heap(made);
}

int main(void)
{
    for (uint64_t seed = 0; seed < 600; seed++)
        classifies_a_random_graph(seed);
    CHECK(cycles_seen > 30);
    blames_the_largest_block_of_a_long_ring();
}
