/* The marker and its paths against a plain search from each root. */
#include <pthread.h>

#include "test/unit/scanner/random_heap.h"

enum { ROOTS = 3, THREADS = 4, SEALED = 0x80 };

struct worker {
    pthread_t thread;
    void (*work)(void *context, unsigned number);
    void *context;
    unsigned number;
};

static unsigned parallel_rounds;

static void *work_on_thread(void *argument)
{
    struct worker *worker = argument;
    worker->work(worker->context, worker->number);
    return NULL;
}

static void in_parallel(unsigned threads, void (*work)(void *, unsigned), void *context)
{
    struct worker workers[THREADS];
    parallel_rounds++;
    for (unsigned i = 0; i < threads; i++) {
        workers[i] = (struct worker){.work = work, .context = context, .number = i};
        CHECK(!pthread_create(&workers[i].thread, NULL, work_on_thread, &workers[i]));
    }
    for (unsigned i = 0; i < threads; i++)
        CHECK(!pthread_join(workers[i].thread, NULL));
}

struct problem {
    struct random_heap *made;
    LS_VECTOR(uintptr_t) roots[ROOTS];
    uintptr_t sealed;
    uint8_t *reached_by; /* By block: a bit for each root, or SEALED. */
    struct ls_paths *paths;
    size_t next;
};

static void search_plainly(struct problem *problem)
{
    struct random_heap *made = problem->made;
    uint8_t *reached_by = problem->reached_by = LS_NEW(&made->arena, uint8_t, made->blocks.count);
    block_list pending = {0};
    list_targets(made, problem->sealed, &pending);
    if (pending.count)
        reached_by[pending.items[pending.count - 1]] = SEALED;
    for (unsigned root = 0; root < ROOTS; root++) {
        pending.count = 0;
        LS_FOR_EACH (word, &problem->roots[root])
            list_targets(made, *word, &pending);
        while (pending.count) {
            size_t block = pending.items[--pending.count];
            if (reached_by[block] & (SEALED | 1U << root))
                continue;
            reached_by[block] |= 1U << root;
            list_children(made, block, &pending);
        }
    }
}

static void check_label(const struct ls_paths *paths, uint32_t label, unsigned roots,
                        uint32_t stack)
{
    CHECK_EQUAL(label != 0, roots != 0);
    if (!roots || roots == SEALED)
        return;
    CHECK_EQUAL(!!(label & LS_LABEL_SHARED), __builtin_popcount(roots) > 1);
    const struct ls_link *link = ls_paths_link(paths, label);
    uint32_t root = link->root;
    CHECK(roots >> root & 1);
    CHECK_EQUAL(link->stack, stack);
    for (size_t steps = 0; link->stack != LS_NONE; steps++) {
        link = ls_paths_link(paths, link->parent + 1);
        CHECK(link->root == root && steps < HEAP_STACKS);
    }
}

static void check_block(void *context, struct ls_place place, const struct ls_block *block)
{
    struct problem *problem = context;
    size_t index = problem->next++;
    CHECK_EQUAL(block->address, problem->made->blocks.items[index].address);
    CHECK_EQUAL(!!(place.region->marks[place.cell] & place.bit), !!problem->reached_by[index]);
    if (problem->paths)
        check_label(problem->paths, problem->paths->labels[ls_heap_number(place, false)],
                    problem->reached_by[index], block->stack);
}

static void mark_and_compare(struct problem *problem, bool with_paths)
{
    struct random_heap *made = problem->made;
    struct ls_paths paths = {0};
    problem->paths = with_paths ? &paths : NULL;
    CHECK(!with_paths || ls_paths_open(&paths, &made->heap, &made->arena));
    struct ls_marker *marker = ls_marker_open(
        &made->heap, (struct ls_marker_settings){problem->paths, in_parallel, THREADS},
        &made->arena);
    CHECK(marker);
    ls_marker_seal(marker, problem->sealed);
    for (unsigned root = 0; root < ROOTS; root++) {
        uint32_t label = with_paths ? ls_paths_start(&paths, root) : 0;
        LS_FOR_EACH (word, &problem->roots[root])
            ls_marker_add(marker, *word, label);
        if (root)
            ls_marker_run(marker);
    }
    CHECK(!ls_marker_verify(marker));
    struct ls_heap_region *first = made->heap.regions.items;
    uint64_t vacant = ~first->region->cells[first->cell_begin].live;
    first->marks[first->cell_begin] ^= vacant;
    CHECK(!vacant || ls_marker_verify(marker));
    first->marks[first->cell_begin] ^= vacant;
    CHECK(ls_marker_close(marker));

    search_plainly(problem);
    ls_heap_each_block(&made->heap, false, check_block, problem);
    CHECK_EQUAL(problem->next, made->blocks.count);
    problem->paths = NULL;
    ls_arena_release(&paths.arena);
    end_heap(made);
}

static void marks_a_random_graph(uint64_t seed, size_t blocks, size_t root_words)
{
    seed_random(seed);
    struct random_heap *made = start_heap(3 + seed % 2, seed / 2 % 2);
    append_random_blocks(made, blocks, 1 + blocks / 2000 + random_below(4));
    add_random_pointers(made, random_below(3 * blocks));
    uintptr_t hole = ls_align_down(random_pointer(made), 8);
    open_heap(made, (struct ls_range){hole, hole + (random_below(3) ? 0 : 8 * random_below(100))});

    struct problem problem = {.made = made};
    if (random_below(2))
        problem.sealed = made->blocks.items[random_below(blocks)].address;
    for (size_t i = 0; i < root_words; i++) {
        size_t root = random_below(ROOTS);
        LS_PUSH(&made->arena, &problem.roots[root], random_pointer(made));
    }
    mark_and_compare(&problem, seed / 4 % 2);
}

/* It hops between regions. A second root joins it halfway, and its last link is cut. */
static void marks_a_long_list(bool with_paths)
{
    enum { LENGTH = 150001, HOP = 40009 };
    seed_random(1);
    struct random_heap *made = start_heap(4, false);
    for (size_t i = 0; i < LENGTH; i++)
        append_block(made, 24, 24, 0);
    const struct ls_block *blocks = made->blocks.items;
    for (size_t i = 0; i + 2 < LENGTH; i++)
        *(uintptr_t *)blocks[i * HOP % LENGTH].address = blocks[(i + 1) * HOP % LENGTH].address + 8;
    open_heap(made, (struct ls_range){0});
    struct problem problem = {.made = made};
    LS_PUSH(&made->arena, &problem.roots[0], blocks[0].address);
    LS_PUSH(&made->arena, &problem.roots[1], blocks[LENGTH / 2UL * HOP % LENGTH].address);
    mark_and_compare(&problem, with_paths);
}

int main(void)
{
    for (uint64_t seed = 0; seed < 200; seed++)
        marks_a_random_graph(seed, 1 + seed * seed % 700, 1 + seed % 37);
    for (uint64_t seed = 1000; seed < 1008; seed += seed % 2 ? 1 : 3)
        marks_a_random_graph(seed, 60000, 50000);
    CHECK(parallel_rounds > 0);
    marks_a_long_list(false);
    marks_a_long_list(true);
}
