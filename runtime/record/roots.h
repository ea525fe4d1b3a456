/* The regions that the program has registered as roots. */
#ifndef LS_RUNTIME_RECORD_ROOTS_H
#define LS_RUNTIME_RECORD_ROOTS_H

#include "scanner/base/ranges.h"

void ls_roots_add(struct ls_range range);

/* Gives false if no such region was added. */
bool ls_roots_remove(struct ls_range range);

/* Other threads must be stopped. */
void ls_roots_list(ls_ranges *list, struct ls_arena *arena);

void ls_roots_after_fork(void);

#endif
