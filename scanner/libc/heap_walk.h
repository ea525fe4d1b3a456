/* Lists the C library's heap from the allocator's own structures. docs/dev/outside.md has the
 * method. No thread of the process may be running, or be inside the allocator. */
#ifndef LS_LIBC_HEAP_WALK_H
#define LS_LIBC_HEAP_WALK_H

#include "scanner/base/space.h"
#include "scanner/pages/mappings.h"

enum ls_chunk_state {
    LS_CHUNK_LIVE,
    LS_CHUNK_FREE,   /* In a bin. The allocator can give its whole pages back when asked. */
    LS_CHUNK_CACHED, /* Freed, but kept apart from its neighbours for quick reuse. */
    LS_CHUNK_TOP,    /* The free end of an arena. */
    LS_CHUNK_OWN,    /* The allocator's records. */
};

struct ls_chunk {
    enum ls_chunk_state state;
    bool has_own_mapping;
    uint32_t arena;         /* 0 for the first, and for a chunk with its own mapping. */
    struct ls_range extent; /* With its header. Extents do not overlap, and fill the heap. */
    uintptr_t address;      /* What malloc returned, or would. */
    size_t usable;
};

typedef void ls_chunk_fn(void *context, const struct ls_chunk *chunk);

struct ls_heap_walk {
    const struct ls_space *space;
    const ls_mappings *mappings;
    size_t page_size;
    struct ls_range libc; /* The module that has the allocator. */
    /* The static TLS of every thread, also of those that a fork left behind. A cache that none of
     * them leads to is taken for live blocks. */
    const ls_ranges *thread_locals;
    /* Visits the parts of a long range that were ever written. May be NULL. */
    void (*written)(void *source, struct ls_range range, ls_range_fn *visit, void *context);
    void *source;

    ls_chunk_fn *visit; /* Called in address order. */
    void *context;

    /* Results. */
    ls_ranges memory; /* All that the chunks lie in. Empty if the allocator has never been used. */
    uint32_t arenas;
    struct ls_range variables; /* The allocator's own, which point into the heap. */
};

/* Fails for a damaged heap and for a layout that is not known, possibly after some visits. */
ls_error ls_heap_walk(struct ls_heap_walk *walk, struct ls_arena *arena);

#endif
