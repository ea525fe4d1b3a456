#include "command/explain/story/balance.h"

#include "scanner/base/sort.h"

struct call {
    struct ls_change *items;
    size_t count;
};

static int compare_paths(const void *left, const void *right, const void *context)
{
    (void)context;
    const struct ls_change *a = left, *b = right;
    for (size_t at = 0; at < a->length && at < b->length; at++)
        if (a->path[at] != b->path[at])
            return ls_order(a->path[at], b->path[at]);
    return ls_order(a->length, b->length);
}

/* The only change of that direction with just `times` unmatched, or with any if that is 0. */
static struct ls_change *the_only(struct call call, bool is_raise, int64_t times)
{
    struct ls_change *found = NULL;
    for (struct ls_change *change = call.items; change < call.items + call.count; change++) {
        if (change->is_raise != is_raise || !change->unmatched ||
            (times && change->unmatched != times))
            continue;
        if (found)
            return NULL;
        found = change;
    }
    return found;
}

/* As when one loop takes references, and another drops them. */
static void cancel_equal_runs(struct call call)
{
    for (struct ls_change *raise = call.items; raise < call.items + call.count; raise++) {
        if (!raise->is_raise || raise->unmatched < 2)
            continue;
        struct ls_change *lowering = the_only(call, false, raise->unmatched);
        if (lowering && the_only(call, true, raise->unmatched))
            raise->unmatched = lowering->unmatched = 0;
    }
}

static void cancel_within(struct call call)
{
    int64_t excess = 0;
    for (size_t at = 0; at < call.count; at++)
        excess += call.items[at].is_raise ? call.items[at].unmatched : -call.items[at].unmatched;
    if (excess)
        cancel_equal_runs(call);
    struct ls_change *remainder = excess ? the_only(call, excess > 0, 0) : NULL;
    if (excess && !remainder)
        return;
    for (size_t at = 0; at < call.count; at++)
        call.items[at].unmatched = 0;
    if (remainder)
        remainder->unmatched = excess < 0 ? -excess : excess;
}

/* The changes' paths agree up to `depth`. Inner calls are balanced first. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a stack that was kept. */
static void balance_call(struct call call, size_t depth)
{
    for (size_t start = 0, end; start < call.count; start = end) {
        const struct ls_change *first = &call.items[start];
        for (end = start + 1; end < call.count && first->length > depth &&
                              call.items[end].path[depth] == first->path[depth];)
            end++;
        if (end - start > 1)
            balance_call((struct call){call.items + start, end - start}, depth + 1);
        if (end - start == call.count && call.count > 1)
            return;
    }
    cancel_within(call);
}

void ls_balance(struct ls_change changes[], size_t count)
{
    ls_sort(changes, count, sizeof *changes, compare_paths, NULL);
    balance_call((struct call){changes, count}, 0);
}
