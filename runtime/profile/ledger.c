#include "runtime/profile/ledger.h"

struct ls_ledger ls_ledger;

/* A posting stands for many blocks, so it is worked out here first, and can be stored twice. */
static struct {
    struct ls_posting *volatile source;
    struct ls_flows *target, flows;
    struct ls_heap_level level;
} staged;

struct ls_counters *ls_ledger_new_counters(uint32_t stack)
{
    static struct ls_counters lost;
    struct ls_counters *counters = ls_pool_reach(&ls_ledger.by_stack, stack, sizeof lost, NULL);
    if (!counters)
        ls_lose_record(LS_LOST_TO_MEMORY);
    return counters ? counters : &lost;
}

static void store_staged(void)
{
    atomic_thread_fence(memory_order_release);
    *staged.target = staged.flows;
    ls_ledger.now = staged.level;
    *staged.source = (struct ls_posting){0};
    atomic_thread_fence(memory_order_release);
    staged.source = NULL;
}

void ls_ledger_post(struct ls_posting *posting)
{
    if (staged.source)
        store_staged();
    const struct ls_flows *more = &posting->flows;
    staged.target = ls_ledger_flows(posting->stack);
    staged.flows = *staged.target;
    ls_amount_add(&staged.flows.allocated, more->allocated);
    ls_amount_add(&staged.flows.released, more->released);
    ls_amount_add(&staged.flows.short_lived, more->short_lived);
    ls_amount_add(&staged.flows.freed, more->freed);
    staged.level = ls_ledger.now;
    ls_amount_add(&staged.level.live, ls_flows_live(more));
    staged.level.usable += posting->usable;
    staged.level.allocated += more->allocated.bytes;
    atomic_thread_fence(memory_order_release);
    staged.source = posting;
    store_staged();
}

void ls_ledger_recover(void)
{
    if (staged.source)
        store_staged();
    ls_ledger.may_be_torn = true;
}

static struct ls_amount at_least_nothing(struct ls_amount amount)
{
    return amount.bytes < 0 || amount.blocks <= 0 ? (struct ls_amount){0} : amount;
}

struct ls_amount ls_profile_live(uint32_t stack)
{
    return ls_pool_has(&ls_ledger.by_stack, stack)
               ? at_least_nothing(ls_flows_live(&ls_ledger_counters(stack)->flows))
               : (struct ls_amount){0};
}

/* The table has the last word on what is live. */
static void mend(struct ls_flows *flows, struct ls_amount live)
{
    flows->allocated = flows->released;
    ls_amount_add(&flows->allocated, live);
}

void ls_ledger_describe(struct ls_translator *translator, bool is_exact)
{
    struct ls_report *report = translator->report;
    for (uint32_t id = 0; id < translator->stack_limit; id++) {
        const struct ls_counters *counters =
            ls_pool_has(&ls_ledger.by_stack, id) ? ls_ledger_counters(id) : NULL;
        struct ls_flows flows = counters ? counters->flows : (struct ls_flows){0};
        struct ls_stack *stack = flows.allocated.blocks || flows.freed.blocks
                                     ? ls_translate_stack(translator, id)
                                     : NULL;
        if (!stack || !counters)
            continue;
        if (ls_ledger.may_be_torn)
            mend(&flows, stack->totals[LS_LIVE]);
        stack->totals[LS_ALLOCATED] = flows.allocated;
        stack->totals[LS_RELEASED] = flows.released;
        stack->totals[LS_FREED] = flows.freed;
        stack->totals[LS_SHORT_LIVED] = flows.short_lived;
        stack->totals[LS_PEAK] = at_least_nothing(counters->peak_number == ls_ledger.peak_number
                                                      ? counters->at_peak
                                                      : ls_flows_live(&flows));
    }
    struct ls_heap_level now = ls_ledger.now, peak = ls_timeline.peak_level;
    if (ls_ledger.may_be_torn || !is_exact) {
        now.live = ls_report_total(report, LS_LIVE);
        peak.live = ls_report_total(report, LS_PEAK);
    }
    ls_timeline_describe(translator, &now, &peak, ls_ledger.rising);
}
