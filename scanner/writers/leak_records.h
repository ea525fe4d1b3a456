/* A report's leaks as the records that every format lists: one for each stack and kind. */
#ifndef LS_WRITERS_LEAK_RECORDS_H
#define LS_WRITERS_LEAK_RECORDS_H

#include "scanner/model/model.h"

struct ls_leak_record {
    const struct ls_stack *stack;
    enum ls_total kind; /* LS_DIRECT or LS_INDIRECT. */
};

struct ls_leak_records {
    struct ls_leak_record *items; /* NULL when memory ran out. */
    size_t count;
};

/* Direct ones first, then the largest first, in an order that is the same in every run. */
struct ls_leak_records ls_leak_records_of(const struct ls_report *report, struct ls_arena *arena);

/* Iterates over the records in the report's own order, without memory. `*cursor` starts at 0. */
bool ls_leak_record_next(const struct ls_report *report, size_t *cursor,
                         struct ls_leak_record *record);

/* False only in a difference, for a leak that shrank. */
bool ls_leak_record_grew(struct ls_leak_record record);

#endif
