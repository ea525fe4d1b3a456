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

struct ls_word_run {
    const uintptr_t *words;
    size_t count;
};

enum { LS_GATHER_SLACK = 4 };

/* Stores the masked words of all runs that lie in `bounds`, and returns how
 * many. `found` has room for all words and LS_GATHER_SLACK more. */
typedef size_t ls_gather_fn(const struct ls_word_run *runs, size_t run_count,
                            struct ls_range bounds, uintptr_t mask, uintptr_t *found);

ls_gather_fn ls_gather_portable;

/* The fastest that this processor can run. */
ls_filter_fn *ls_best_filter(void);
ls_gather_fn *ls_best_gather(void);

#endif
