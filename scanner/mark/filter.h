/* Rejects words that cannot point into the heap, many at a time. */
#ifndef LS_MARK_FILTER_H
#define LS_MARK_FILTER_H

#include "scanner/base/common.h"

enum { LS_FILTER_WORDS = 64 };

/* Bit i of the result says whether `words[i] & mask` lies in `bounds`. `count` is at most
 * LS_FILTER_WORDS, and nothing past it is read. */
typedef uint64_t ls_filter_fn(const uintptr_t *words, size_t count, struct ls_range bounds,
                              uintptr_t mask);

ls_filter_fn ls_filter_portable;

/* The fastest filter that this processor can run. */
ls_filter_fn *ls_best_filter(void);

#endif
