/* What the stages of a walk of glibc's heap share. */
#ifndef LS_LIBC_GLIBC_WALK_WALKER_H
#define LS_LIBC_GLIBC_WALK_WALKER_H

#include "scanner/libc/glibc/chunk.h"
#include "scanner/libc/glibc/malloc.h"
#include "scanner/libc/heap_walk.h"

/* How struct malloc_par ends. */
struct ls_glibc_parameters {
    size_t mapped_bytes, most_mapped_bytes;
    uintptr_t break_start;
    size_t cache_bins, largest_cached, cache_depth;
};

struct ls_glibc_arena {
    uintptr_t address, top;
    size_t size;
    bool is_contiguous;
};

enum ls_stretch_kind {
    LS_STRETCH_MAIN, /* Of the first arena. What others took from sbrk may lie inside it. */
    LS_STRETCH_FURTHER,
    LS_STRETCH_MAPPED, /* One chunk. */
};

/* Memory that the allocator took from the system in one piece. */
struct ls_stretch {
    struct ls_range range;
    uintptr_t first_chunk;
    enum ls_stretch_kind kind;
    uint32_t arena;
};

/* A chunk that is marked as used, but is not the program's. */
struct ls_reserved_chunk {
    uintptr_t chunk;
    enum ls_chunk_state state;
};

struct ls_walker {
    struct ls_heap_walk *walk;
    struct ls_arena *arena;
    size_t head_words;
    struct ls_glibc_parameters parameters;
    LS_VECTOR(struct ls_glibc_arena) arenas;
    LS_VECTOR(struct ls_stretch) stretches;
    LS_VECTOR(struct ls_reserved_chunk) reserved;
    size_t reserved_met;
    size_t steps_left; /* For trying where chunks may begin. */
};

/* NULL if the address is not aligned or has no bytes. */
LS_INLINE const struct ls_chunk_header *ls_walker_header(const struct ls_walker *walker,
                                                         uintptr_t chunk)
{
    return chunk % LS_CHUNK_ALIGNMENT
               ? NULL
               : ls_space_at(walker->walk->space, chunk, sizeof(struct ls_chunk_header));
}

LS_INLINE ls_error ls_walker_damage(const struct ls_walker *walker, const char *what,
                                    uintptr_t address)
{
    return ls_arena_format(walker->arena, "the heap of glibc's malloc is damaged: %s at 0x%lx",
                           what, (unsigned long)address);
}

/* The stages, in order. This one finds no arena if the allocator has never been used. */
ls_error ls_walker_find_arenas(struct ls_walker *walker);
ls_error ls_walker_find_stretches(struct ls_walker *walker);
ls_error ls_walker_find_reserved(struct ls_walker *walker);

/* Where a sound run of the first arena's chunks ends, if one begins at `start`; or else 0. */
uintptr_t ls_walker_try_run(struct ls_walker *walker, uintptr_t start, uintptr_t limit);

#endif
