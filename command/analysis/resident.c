#include "command/analysis/resident.h"

#include <stdlib.h>
#include <string.h>

#include "command/analysis/cost.h"
#include "scanner/base/hash.h"

static void add_figures(struct ls_resident_row *sum, const struct ls_resident_row *row)
{
    sum->count += row->count;
    sum->bytes += row->bytes;
    sum->shared += row->shared;
    sum->proportional += row->proportional;
    sum->trimmable += row->trimmable;
    sum->swapped += row->swapped;
}

static uint64_t weight_of(const struct ls_resident_row *row)
{
    return ls_magnitude(row->bytes) + ls_magnitude(row->swapped);
}

static int compare_rows(const void *left, const void *right)
{
    const struct ls_resident_row *a = left, *b = right;
    int64_t more = (b->bytes + b->swapped) - (a->bytes + a->swapped);
    if (more)
        return more > 0 ? 1 : -1;
    int order = ls_order(ls_pair(a->kind, a->stack), ls_pair(b->kind, b->stack));
    return order ? order : strcmp(a->name, b->name);
}

/* Rows come to have one cause when wrappers are charged to their callers. */
static void join_alike(struct ls_residency *residency, struct ls_arena *arena)
{
    struct ls_map known = {0};
    size_t kept = 0;
    LS_FOR_EACH (row, &residency->rows) {
        uint64_t key = ls_hash_bytes(row->name, strlen(row->name), ls_pair(row->kind, row->stack));
        uint32_t index = ls_must_intern(&known, arena, key, kept);
        if (index == kept)
            residency->rows.items[kept++] = *row;
        else
            add_figures(&residency->rows.items[index], row);
    }
    residency->rows.count = kept;
}

static void join_small(struct ls_residency *residency, const struct ls_request *request)
{
    struct ls_scale scale = {.request = request};
    LS_FOR_EACH (row, &residency->rows)
        scale.total.weight += weight_of(row);
    LS_FOR_EACH (row, &residency->rows) {
        if (weight_of(row) < ls_scale_least_weight(&scale)) {
            row->stack = LS_NONE;
            row->name = "below the threshold";
        }
    }
    join_alike(residency, request->arena);
}

struct ls_residency ls_residency_of(const struct ls_request *request)
{
    struct ls_residency residency = {0};
    LS_FOR_EACH (row, &request->report->resident) {
        add_figures(&residency.total, row);
        add_figures(&residency.kinds[row->kind], row);
        if (weight_of(row))
            LS_MUST_PUSH(request->arena, &residency.rows, *row);
    }
    join_alike(&residency, request->arena);
    if (request->threshold > 0)
        join_small(&residency, request);
    if (residency.rows.count)
        qsort(residency.rows.items, residency.rows.count, sizeof *residency.rows.items,
              compare_rows);
    return residency;
}

const char *ls_resident_cause(const struct ls_places *places, const struct ls_resident_row *row,
                              size_t most_places)
{
    static const char *const relations[LS_RESIDENT_KIND_COUNT] = {
        [LS_RESIDENT_LIVE] = "allocated by",
        [LS_RESIDENT_LEAKED] = "allocated by",
        [LS_RESIDENT_FREE] = "pinned by blocks from",
        [LS_RESIDENT_OVERHEAD] = "around blocks from",
        [LS_RESIDENT_STACKS] = "started by",
        [LS_RESIDENT_MAPPINGS] = "mapped by",
        [LS_RESIDENT_FILES] = "mapped by",
        [LS_RESIDENT_LEAKSCAN] = "from",
        [LS_RESIDENT_OTHER] = "from",
    };
    const char *name = ls_printable(places->arena, row->name);
    if (row->stack == LS_NONE)
        return name;
    const char *relation = relations[row->kind];
    if (ls_stack_is_kind(places->report, &places->report->stacks.items[row->stack]))
        relation = row->kind == LS_RESIDENT_FREE       ? "pinned by blocks like"
                   : row->kind == LS_RESIDENT_OVERHEAD ? "around blocks like"
                                                       : "blocks like";
    return ls_arena_format(places->arena, "%s%s%s %s", name, *name ? ", " : "", relation,
                           ls_stack_label(places, row->stack, most_places));
}
