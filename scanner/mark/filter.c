#include "scanner/mark/filter.h"

uint64_t ls_filter_portable(const uintptr_t *words, size_t count, struct ls_range bounds,
                            uintptr_t mask)
{
    uint64_t hits = 0;
    for (size_t i = 0; i < count; i++)
        hits |= (uint64_t)ls_range_has(bounds, words[i] & mask) << i;
    return hits;
}

size_t ls_gather_portable(const struct ls_word_run *runs, size_t run_count, struct ls_range bounds,
                          uintptr_t mask, uintptr_t *found)
{
    size_t count = 0;
    for (const struct ls_word_run *run = runs; run < runs + run_count; run++) {
        for (size_t i = 0; i < run->count; i++) {
            found[count] = run->words[i] & mask;
            count += ls_range_has(bounds, found[count]);
        }
    }
    return count;
}
