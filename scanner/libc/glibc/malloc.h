#ifndef LS_LIBC_GLIBC_MALLOC_H
#define LS_LIBC_GLIBC_MALLOC_H

#include "scanner/base/space.h"

/* The allocator's first arena among the C library's `data`, or an empty range. */
struct ls_range ls_glibc_main_arena(struct ls_range data, const struct ls_space *memory);

#endif
