#include "scanner/mark/filter.h"

uint64_t ls_filter_portable(const uintptr_t *words, size_t count, struct ls_range bounds,
                            uintptr_t mask)
{
    uint64_t hits = 0;
    for (size_t i = 0; i < count; i++)
        hits |= (uint64_t)ls_range_has(bounds, words[i] & mask) << i;
    return hits;
}
