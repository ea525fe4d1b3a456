/* Marks the blocks that roots reach, breadth first and without recursion. */
#ifndef LS_MARK_MARKER_H
#define LS_MARK_MARKER_H

#include "scanner/mark/paths.h"

/* Calls `work` once with each number below some count from 1 to `threads`, on as many threads,
 * and returns when all are done. */
typedef void ls_parallel_fn(unsigned threads, void (*work)(void *context, unsigned number),
                            void *context);

struct ls_marker_settings {
    struct ls_paths *paths;   /* May be NULL. */
    ls_parallel_fn *parallel; /* May be NULL. */
    unsigned threads;
};

/* Gives NULL when memory runs out. */
struct ls_marker *ls_marker_open(struct ls_heap *heap, struct ls_marker_settings settings,
                                 struct ls_arena *arena);

/* Queues a word of a root. `label` comes from the paths, and is 0 without them. */
void ls_marker_add(struct ls_marker *marker, uintptr_t word, uint32_t label);

/* Marks the block that `word` points into without ever scanning it. Call it before adding roots. */
void ls_marker_seal(struct ls_marker *marker, uintptr_t word);

/* Marks all that the queued words reach. More may be added afterwards. */
void ls_marker_run(struct ls_marker *marker);

/* Names an invariant that does not hold after a run. */
ls_error ls_marker_verify(const struct ls_marker *marker);

/* Frees the queues. Returns false if memory ran out, in which case marks are missing. */
bool ls_marker_close(struct ls_marker *marker);

#endif
