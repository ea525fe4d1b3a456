/* The header that glibc's malloc puts before every block. */
#ifndef LS_LIBC_GLIBC_CHUNK_H
#define LS_LIBC_GLIBC_CHUNK_H

#include "scanner/base/common.h"

struct ls_chunk_header {
    /* The last word of the block before, or its size once that is free. In a chunk with its own
     * mapping, the distance from the mapping's start. */
    size_t previous;
    size_t size; /* With flags in its low bits. */
};

enum {
    LS_CHUNK_FOLLOWS_USED = 1,
    LS_CHUNK_IS_MAPPED = 2,
    LS_CHUNK_IN_FURTHER_ARENA = 4,
    LS_CHUNK_FLAGS = 7,
    LS_CHUNK_ALIGNMENT = 16,
    LS_SMALLEST_CHUNK = 32,
};

LS_INLINE size_t ls_chunk_size(const struct ls_chunk_header *header)
{
    return header->size & ~(size_t)LS_CHUNK_FLAGS;
}

#endif
