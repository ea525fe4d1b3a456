/* Lists a table that other threads may be changing. */
#ifndef LS_TABLE_LISTING_H
#define LS_TABLE_LISTING_H

#include "scanner/table/table.h"

typedef void ls_address_fn(void *context, uintptr_t address);

/* Visits the start of every block in `range` that stays live throughout, and perhaps of others.
 * `visit` may remove its block. */
void ls_table_each_start(struct ls_table *table, struct ls_range range, ls_address_fn *visit,
                         void *context);

#endif
