/* Sets of addresses, as sorted ranges that neither touch nor overlap. */
#ifndef LS_BASE_RANGES_H
#define LS_BASE_RANGES_H

#include "scanner/base/vector.h"

typedef LS_VECTOR(struct ls_range) ls_ranges;

typedef void ls_range_fn(void *context, struct ls_range range);

/* Appends, joining the last range where it can. Call ls_ranges_sort() if the order was broken. */
void ls_ranges_add(ls_ranges *set, struct ls_arena *arena, struct ls_range range);
void ls_ranges_sort(ls_ranges *set);

/* The first range that ends after `address`, or NULL. */
const struct ls_range *ls_ranges_from(const ls_ranges *set, uintptr_t address);
bool ls_ranges_overlap(const ls_ranges *set, struct ls_range range);
bool ls_ranges_cover(const ls_ranges *set, struct ls_range range);

/* Visit the parts of `range` that are, or are not, in the set. */
void ls_ranges_inside(const ls_ranges *set, struct ls_range range, ls_range_fn *visit,
                      void *context);
void ls_ranges_outside(const ls_ranges *set, struct ls_range range, ls_range_fn *visit,
                       void *context);

/* Appends the parts of `range` that are not in `set` to `result`. */
void ls_ranges_add_outside(ls_ranges *result, struct ls_arena *arena, const ls_ranges *set,
                           struct ls_range range);

#endif
