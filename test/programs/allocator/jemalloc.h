/* The part of jemalloc's own interface that the tests call. */
#ifndef JEMALLOC_CALLS_H
#define JEMALLOC_CALLS_H

#include <stddef.h>

enum { ALIGN_4096 = 12, ZEROED = 0x40, NO_CACHE = 0x100 };

void *mallocx(size_t size, int flags);
void *rallocx(void *block, size_t size, int flags);
size_t xallocx(void *block, size_t size, size_t extra, int flags);
void dallocx(void *block, int flags);
void sdallocx(void *block, size_t size, int flags);

#endif
