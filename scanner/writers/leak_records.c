#include "scanner/writers/leak_records.h"

#include "scanner/base/sort.h"
#include "scanner/writers/stack_text.h"

static int larger_first(int64_t left, int64_t right)
{
    return (left < right) - (left > right);
}

static int compare_records(const void *left, const void *right, const void *report)
{
    const struct ls_leak_record *a = left;
    const struct ls_leak_record *b = right;
    int order = ls_order(a->kind, b->kind);
    if (!order)
        order = larger_first(a->stack->totals[a->kind].bytes, b->stack->totals[b->kind].bytes);
    if (!order)
        order = larger_first(a->stack->totals[a->kind].blocks, b->stack->totals[b->kind].blocks);
    if (!order)
        order = ls_compare_stacks(report, a->stack, b->stack);
    return order ? order : ls_order((uintptr_t)a->stack, (uintptr_t)b->stack);
}

bool ls_leak_record_next(const struct ls_report *report, size_t *cursor,
                         struct ls_leak_record *record)
{
    while (*cursor < 2 * report->stacks.count) {
        record->stack = &report->stacks.items[*cursor / 2];
        record->kind = (*cursor)++ % 2 ? LS_INDIRECT : LS_DIRECT;
        struct ls_amount amount = record->stack->totals[record->kind];
        if (amount.bytes || amount.blocks)
            return true;
    }
    return false;
}

struct ls_leak_records ls_leak_records_of(const struct ls_report *report, struct ls_arena *arena)
{
    struct ls_leak_records records = {0};
    struct ls_leak_record record;
    for (size_t cursor = 0; ls_leak_record_next(report, &cursor, &record);)
        records.count++;
    records.items = records.count ? LS_NEW(arena, struct ls_leak_record, records.count) : NULL;
    if (!records.items)
        return records;
    for (size_t cursor = 0, at = 0; at < records.count; at++)
        ls_leak_record_next(report, &cursor, &records.items[at]);
    LS_SORT(&records, compare_records, report);
    return records;
}

bool ls_leak_record_grew(struct ls_leak_record record)
{
    struct ls_amount amount = record.stack->totals[record.kind];
    return amount.bytes > 0 || amount.blocks > 0;
}
