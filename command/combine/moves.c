#include "command/combine/moves.h"

#include <stdlib.h>

#include "command/base/must.h"

/* The change of one holder. */
struct change {
    struct ls_holder *holder;
    struct ls_amount amount;
};

static void cancel(int64_t *a, int64_t *b)
{
    if ((*a > 0 && *b < 0) || (*a < 0 && *b > 0)) {
        int64_t sum = *a + *b;
        bool stays_in_a = llabs(*a) > llabs(*b);
        *a = stays_in_a ? sum : 0;
        *b = stays_in_a ? 0 : sum;
    }
}

static void cancel_amounts(struct ls_amount *a, struct ls_amount *b)
{
    cancel(&a->bytes, &b->bytes);
    cancel(&a->blocks, &b->blocks);
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order = ls_order(a->holder->stack, b->holder->stack);
    if (!order)
        order = ls_order((uint64_t)llabs(a->amount.bytes), (uint64_t)llabs(b->amount.bytes));
    return order ? order : ls_order((uintptr_t)a->holder, (uintptr_t)b->holder);
}

/* Pairs gains with losses from the smallest on, so that what remains is in the largest. */
static void cancel_among(struct change *first, struct change *end)
{
    struct change *gain = first, *loss = first;
    while (gain < end && loss < end) {
        if (gain->amount.bytes <= 0)
            gain++;
        else if (loss->amount.bytes >= 0)
            loss++;
        else
            cancel_amounts(&gain->amount, &loss->amount);
    }
}

/* A gain and a loss of the very same size are the likeliest move. */
static void cancel_in_stack(struct change *first, struct change *end)
{
    for (struct change *same = first, *next = first; same < end; same = next) {
        int64_t size = llabs(same->amount.bytes);
        while (next < end && llabs(next->amount.bytes) == size)
            next++;
        cancel_among(same, next);
    }
    cancel_among(first, end);
}

/* What a root shares is what is most likely to have been listed under another before. */
static void reduce(const struct change *change)
{
    struct ls_holder *holder = change->holder;
    struct ls_amount moved = {change->amount.bytes - holder->alone.bytes - holder->shared.bytes,
                              change->amount.blocks - holder->alone.blocks - holder->shared.blocks};
    cancel_amounts(&holder->shared, &moved);
    ls_amount_add(&holder->alone, moved);
}

void ls_cancel_moves(struct ls_report *difference, struct ls_arena *scratch)
{
    LS_VECTOR(struct change) changes = {0};
    LS_FOR_EACH (holder, &difference->holders) {
        /* A block that a second root has come to point to, or no longer does, has not grown. */
        cancel_amounts(&holder->alone, &holder->shared);
        struct change change = {holder, holder->alone};
        ls_amount_add(&change.amount, holder->shared);
        if (change.amount.bytes && difference->roots.items[holder->root].kind != LS_ROOT_LEAK)
            LS_MUST_PUSH(scratch, &changes, change);
    }
    if (!changes.count)
        return;
    qsort(changes.items, changes.count, sizeof *changes.items, compare_changes);
    struct change *end = changes.items + changes.count;
    for (struct change *first = changes.items, *next = first; first < end; first = next) {
        while (next < end && next->holder->stack == first->holder->stack)
            next++;
        cancel_in_stack(first, next);
    }
    LS_FOR_EACH (change, &changes)
        reduce(change);
}
