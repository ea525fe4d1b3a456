#include "scanner/mark/filter.h"

uint64_t ls_filter_portable(const uintptr_t *words, size_t count, struct ls_range bounds)
{
    uint64_t hits = 0;
    for (size_t i = 0; i < count; i++)
        hits |= (uint64_t)ls_range_has(bounds, words[i]) << i;
    return hits;
}

uint64_t ls_filter_tagged(const uintptr_t *words, size_t count, struct ls_range bounds)
{
    uint64_t hits = 0;
    while (count--)
        hits = hits << 1 | ls_range_has(bounds, words[count] & LS_ADDRESS_BITS);
    return hits;
}
