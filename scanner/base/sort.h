/* Sorting without malloc, which the C library's qsort calls. */
#ifndef LS_BASE_SORT_H
#define LS_BASE_SORT_H

#include "scanner/base/common.h"

typedef int ls_compare_fn(const void *left, const void *right, const void *context);

/* In place, in O(n log n), not stable. */
void ls_sort(void *items, size_t count, size_t size, ls_compare_fn *compare, const void *context);

#define LS_SORT(vector, compare, context)                                                    \
    ls_sort((vector)->items, (vector)->count, sizeof(__typeof__(*(vector)->items)), compare, \
            context)

/* Orders items that begin with a uintptr_t, such as ranges, by that word. */
int ls_compare_first_word(const void *left, const void *right, const void *context);

/* In items sorted that way, the number whose first word is at most `word`. */
size_t ls_count_up_to(const void *items, size_t count, size_t size, uintptr_t word);

#define LS_COUNT_UP_TO(vector, word) \
    ls_count_up_to((vector)->items, (vector)->count, sizeof(__typeof__(*(vector)->items)), word)

#endif
