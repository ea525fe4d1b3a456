/* Lists the heap of jemalloc 5.3, with 4 KiB pages, from its own structures. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_SUBJECT_JEMALLOC_H
#define LS_COMMAND_OUTSIDE_LINUX_SUBJECT_JEMALLOC_H

#include "scanner/libc/heap_walk.h"

/* As ls_heap_walk(), with `libc` for jemalloc's module, but only blocks in use and in caches are
 * visited. Adds its records of extents, which point to blocks, to `records`. */
ls_error ls_jemalloc_walk(struct ls_heap_walk *walk, ls_ranges *records, struct ls_arena *arena);

#endif
