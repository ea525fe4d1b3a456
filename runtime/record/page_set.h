/* A sparse set of 4 KiB pages that takes no lock. Zeroed, it is empty. */
#ifndef LS_RUNTIME_RECORD_PAGE_SET_H
#define LS_RUNTIME_RECORD_PAGE_SET_H

#include <stdatomic.h>

#include "scanner/base/ranges.h"

struct ls_page_set {
    struct ls_page_group *_Atomic groups;
};

/* Adds or removes the pages around `range`. Pages for which memory runs out are not added. */
void ls_page_set_change(struct ls_page_set *set, struct ls_range range, bool present);

/* Whether it has any of the pages around `range`. */
bool ls_page_set_meets(struct ls_page_set *set, struct ls_range range);

void ls_page_set_list(const struct ls_page_set *set, ls_ranges *list, struct ls_arena *arena);

#endif
