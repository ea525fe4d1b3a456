/* Blocks have no identity across processes, only a stack and a mark that they are older than the
 * fork. So of each stack, a child's inherited blocks are taken for those already counted. */
#include "command/combine/family.h"

#include "command/base/must.h"
#include "command/match/identity.h"

static struct ls_amount smaller(struct ls_amount a, struct ls_amount b)
{
    return a.bytes < b.bytes || (a.bytes == b.bytes && a.blocks < b.blocks) ? a : b;
}

static struct ls_amount larger(struct ls_amount a, struct ls_amount b)
{
    return a.bytes < b.bytes || (a.bytes == b.bytes && a.blocks < b.blocks) ? b : a;
}

/* Takes as much of `*debt` out of `*amount` as it has. */
static void pay(struct ls_amount *amount, struct ls_amount *debt)
{
    struct ls_amount paid = {-(int64_t)ls_min((uint64_t)amount->bytes, (uint64_t)debt->bytes),
                             -(int64_t)ls_min((uint64_t)amount->blocks, (uint64_t)debt->blocks)};
    ls_amount_add(amount, paid);
    ls_amount_add(debt, paid);
}

static struct ls_amount lost_of(const struct ls_stack *stack)
{
    struct ls_amount lost = stack->totals[LS_DIRECT];
    ls_amount_add(&lost, stack->totals[LS_INDIRECT]);
    ls_amount_add(&lost, stack->totals[LS_SUPPRESSED]);
    return lost;
}

/* Returns what the stack's holders are to give up: its reachable blocks as `live`. */
static struct ls_bequest settle_stack(struct ls_stack *stack, struct ls_bequest *counted,
                                      bool has_children)
{
    struct ls_amount *totals = stack->totals;
    struct ls_amount kept = stack->inherited, lost = stack->inherited_lost;
    pay(&kept, &lost);
    /* A block that only this process has lost is a leak of its own. */
    struct ls_bequest again = {.lost = smaller(stack->inherited_lost, counted->lost)};
    struct ls_amount room = counted->live;
    lost = again.lost;
    pay(&room, &lost);
    again.live = smaller(kept, room);
    counted->live = larger(counted->live, has_children ? totals[LS_LIVE] : stack->inherited);
    counted->lost = larger(counted->lost, has_children ? lost_of(stack) : stack->inherited_lost);

    struct ls_amount debt = again.live;
    ls_amount_add(&debt, again.lost);
    pay(&totals[LS_LIVE], &debt);
    debt = again.lost;
    pay(&totals[LS_SUPPRESSED], &debt);
    pay(&totals[LS_DIRECT], &debt);
    pay(&totals[LS_INDIRECT], &debt);
    totals[LS_CYCLE] = smaller(totals[LS_CYCLE], totals[LS_DIRECT]);
    if (!totals[LS_DIRECT].blocks)
        totals[LS_HELD] = (struct ls_amount){0};
    return again;
}

static void count_blocks_once(struct ls_family *family, struct ls_report *report, bool has_children,
                              struct ls_arena *scratch)
{
    const uint64_t *keys = ls_must(ls_stack_keys(report, LS_SAME_ADDRESSES, scratch));
    struct ls_bequest *debts = LS_MUST_NEW(scratch, struct ls_bequest, report->stacks.count);
    for (size_t i = 0; i < report->stacks.count; i++) {
        uint32_t at =
            ls_must_intern(&family->by_stack, family->arena, keys[i], family->counted.count);
        if (at == family->counted.count)
            LS_MUST_PUSH(family->arena, &family->counted, (struct ls_bequest){0});
        debts[i] = settle_stack(&report->stacks.items[i], &family->counted.items[at], has_children);
    }
    LS_FOR_EACH (holder, &report->holders) {
        bool is_leak = report->roots.items[holder->root].kind == LS_ROOT_LEAK;
        struct ls_amount *debt = is_leak ? &debts[holder->stack].lost : &debts[holder->stack].live;
        pay(&holder->alone, debt);
        pay(&holder->shared, debt);
        holder->contested = smaller(holder->contested, holder->shared);
        if (holder->contested.blocks > holder->shared.blocks)
            holder->contested.blocks = holder->shared.blocks;
    }
}

static enum ls_area_kind area_of(enum ls_resident_kind kind)
{
    switch (kind) {
    case LS_RESIDENT_STACKS:
        return LS_AREA_STACK;
    case LS_RESIDENT_MAPPINGS:
    case LS_RESIDENT_OTHER:
        return LS_AREA_MAPPING;
    case LS_RESIDENT_FILES:
        return LS_AREA_CODE;
    case LS_RESIDENT_LEAKSCAN:
        return LS_AREA_LEAKSCAN;
    default:
        return LS_AREA_HEAP;
    }
}

static int64_t scaled(int64_t figure, int64_t part, int64_t whole)
{
    return whole > 0 ? (int64_t)((double)figure * (double)part / (double)whole) : figure;
}

/* An area does not know its shared pages, so it has the share of the rows that resemble it. */
static void count_pages_once(struct ls_report *report)
{
    struct ls_resident_row sums[LS_AREA_KIND_COUNT] = {0};
    LS_FOR_EACH (row, &report->resident) {
        sums[area_of(row->kind)].bytes += row->bytes;
        sums[area_of(row->kind)].proportional += row->proportional;
        row->trimmable = scaled(row->trimmable, row->proportional, row->bytes);
        row->shared = row->proportional - (row->bytes - row->shared);
        row->bytes = row->proportional;
    }
    LS_FOR_EACH (area, &report->areas) {
        bool is_data = area->kind == LS_AREA_DATA || area->kind == LS_AREA_ZEROED_DATA;
        const struct ls_resident_row *sum = &sums[is_data ? LS_AREA_HEAP : area->kind];
        area->resident = scaled(area->resident, sum->proportional, sum->bytes);
    }
}

void ls_family_admit(struct ls_family *family, struct ls_report *report, bool has_children,
                     struct ls_arena *scratch)
{
    report->is_tree = true;
    if (report->stacks.count)
        count_blocks_once(family, report, has_children, scratch);
    count_pages_once(report);
}
