/* The arenas of glibc's malloc, from 2.27 to 2.43. */
#ifndef LS_LIBC_GLIBC_MALLOC_H
#define LS_LIBC_GLIBC_MALLOC_H

#include "scanner/base/space.h"
#include "scanner/pages/mappings.h"

enum {
    /* The words of struct malloc_state before its bins: 2.43 dropped the fast bins from them. */
    LS_GLIBC_HEAD_WITH_FAST_BINS = 14,
    LS_GLIBC_HEAD_WITHOUT_FAST_BINS = 3,
    LS_GLIBC_MOST_ARENAS = 1 << 16,
    LS_GLIBC_IS_NOT_CONTIGUOUS = 2, /* In the flags, which follow an arena's lock. */
    /* A further arena's heaps have this size and alignment, or four huge pages'. */
    LS_GLIBC_HEAP_SIZE = 64 << 20,
    LS_GLIBC_SMALLEST_HEAP_SIZE = 8 << 20,
};

/* The rest of struct malloc_state. */
struct ls_glibc_arena_tail {
    uintptr_t bins[127][2];
    uint32_t bin_map[4];
    uintptr_t next, next_free;
    size_t threads, size, largest_size;
};

/* How struct heap_info begins. */
struct ls_glibc_heap_header {
    uintptr_t arena, previous_heap;
    size_t size, protected_size;
};

/* The part of `mapping` that may hold variables of the module at `libc`, or an empty range. */
struct ls_range ls_glibc_variables(const struct ls_mapping *mapping, struct ls_range libc);

/* The allocator's first arena among the C library's `data`, or an empty range. */
struct ls_range ls_glibc_main_arena(struct ls_range data, const struct ls_space *space);

#endif
