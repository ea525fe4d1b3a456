/* xxhash, compiled in, so that the runtime needs no library for it. */
#ifndef LS_BASE_HASH_H
#define LS_BASE_HASH_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "scanner/base/common.h"

LS_INLINE uint64_t ls_hash_bytes(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

LS_INLINE uint64_t ls_hash_word(uint64_t word)
{
    return XXH3_64bits(&word, sizeof word);
}

#endif
