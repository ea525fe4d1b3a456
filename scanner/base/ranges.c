#include "scanner/base/ranges.h"

#include "scanner/base/sort.h"

void ls_ranges_add(ls_ranges *set, struct ls_arena *arena, struct ls_range range)
{
    if (range.start >= range.end)
        return;
    if (set->count && set->items[set->count - 1].end == range.start)
        set->items[set->count - 1].end = range.end;
    else
        LS_PUSH(arena, set, range);
}

void ls_ranges_sort(ls_ranges *set)
{
    LS_SORT(set, ls_compare_first_word, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (kept && set->items[i].start <= set->items[kept - 1].end)
            set->items[kept - 1].end = ls_max(set->items[kept - 1].end, set->items[i].end);
        else
            set->items[kept++] = set->items[i];
    }
    set->count = kept;
}

const struct ls_range *ls_ranges_from(const ls_ranges *set, uintptr_t address)
{
    size_t at = LS_COUNT_UP_TO(set, address);
    if (at && set->items[at - 1].end > address)
        at--;
    return at < set->count ? &set->items[at] : NULL;
}

bool ls_ranges_overlap(const ls_ranges *set, struct ls_range range)
{
    const struct ls_range *next = ls_ranges_from(set, range.start);
    return next && next->start < range.end;
}

bool ls_ranges_cover(const ls_ranges *set, struct ls_range range)
{
    const struct ls_range *next = ls_ranges_from(set, range.start);
    return range.start <= range.end && next && next->start <= range.start && range.end <= next->end;
}

void ls_ranges_inside(const ls_ranges *set, struct ls_range range, ls_range_fn *visit,
                      void *context)
{
    if (range.start >= range.end)
        return;
    for (const struct ls_range *next = ls_ranges_from(set, range.start);
         next && next < set->items + set->count && next->start < range.end; next++)
        visit(context,
              (struct ls_range){ls_max(next->start, range.start), ls_min(next->end, range.end)});
}

void ls_ranges_outside(const ls_ranges *set, struct ls_range range, ls_range_fn *visit,
                       void *context)
{
    for (const struct ls_range *next = ls_ranges_from(set, range.start);
         next && next < set->items + set->count && next->start < range.end; next++) {
        if (range.start < next->start)
            visit(context, (struct ls_range){range.start, next->start});
        range.start = next->end;
    }
    if (range.start < range.end)
        visit(context, range);
}

struct collector {
    ls_ranges *result;
    struct ls_arena *arena;
};

static void collect(void *context, struct ls_range range)
{
    struct collector *collector = context;
    ls_ranges_add(collector->result, collector->arena, range);
}

void ls_ranges_add_outside(ls_ranges *result, struct ls_arena *arena, const ls_ranges *set,
                           struct ls_range range)
{
    ls_ranges_outside(set, range, collect, &(struct collector){result, arena});
}
