/* The unmarked blocks and the pointers among them. Once collected, they are plain data: the
 * program may run again while they are excused and sorted into direct and indirect. */
#ifndef LS_MARK_LEAKS_H
#define LS_MARK_LEAKS_H

#include "scanner/mark/heap.h"

struct ls_leak {
    uintptr_t address;
    size_t size;
    size_t first_edge;
    uint32_t stack;
    uint8_t flags;
    bool excused;
    /* The rest is set by ls_leaks_classify(), unless the leak is excused. */
    bool stands_for_cycle;
    uint32_t owner;  /* The direct leak that it is counted under; itself if it is direct. */
    uint32_t parent; /* The leak before it on a shortest path from there, or LS_NONE. */
};

struct ls_leaks {
    struct ls_leak *items; /* In address order, with one more whose `first_edge` ends the last. */
    size_t count;
    LS_VECTOR(uint32_t) edges;
    /* The leaks that are not excused, each after its parent. */
    LS_VECTOR(uint32_t) order;
};

/* Each of these leaves `arena->failed` set when memory runs out. */
void ls_leaks_collect(struct ls_leaks *leaks, struct ls_heap *heap, struct ls_arena *arena);

/* Excuses all that excused leaks reach. */
void ls_leaks_spread_excuses(struct ls_leaks *leaks, struct ls_arena *arena);

/* Decides which leaks are direct. `stack_ranks`, by stack, breaks ties the same way in every run.
 */
void ls_leaks_classify(struct ls_leaks *leaks, const uint64_t *stack_ranks, struct ls_arena *arena);

/* For a leak that stands for a cycle, the last leak of a shortest way round. Its parents lead
 * back. `from` is the leak's position in `order`. */
uint32_t ls_leaks_cycle_end(const struct ls_leaks *leaks, size_t from);

#endif
