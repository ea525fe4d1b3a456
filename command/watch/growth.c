#include "command/watch/growth.h"

#include "command/match/identity.h"

/* A page here and there comes and goes in any process. */
enum { LEAST_RESIDENT_GROWTH = 64 << 10 };

static struct ls_amount leaked_of(const struct ls_stack *stack)
{
    struct ls_amount leaked = stack->totals[LS_DIRECT];
    ls_amount_add(&leaked, stack->totals[LS_INDIRECT]);
    return leaked;
}

static void begin_check(struct ls_trends *trends)
{
    LS_FOR_EACH (trend, &trends->all) {
        trend->previous_bytes = trend->now.bytes;
        trend->now = (struct ls_amount){0};
        trend->leaked_bytes = 0;
    }
}

static struct ls_trend *note(struct ls_growth *growth, struct ls_trends *trends, uint64_t key,
                             uint32_t index, struct ls_amount amount)
{
    uint32_t at = ls_must_intern(&trends->by_key, growth->arena, key, trends->all.count);
    if (at == trends->all.count)
        LS_MUST_PUSH(growth->arena, &trends->all, (struct ls_trend){0});
    struct ls_trend *trend = &trends->all.items[at];
    ls_amount_add(&trend->now, amount);
    trend->index = index;
    return trend;
}

/* Growth is weighed by its steadiness, so that what keeps growing passes a single jump. */
static void end_check(const struct ls_growth *growth, struct ls_trends *trends, int64_t least)
{
    struct ls_ranked *ranked =
        LS_MUST_NEW(growth->request->arena, struct ls_ranked, trends->all.count + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < trends->all.count; i++) {
        struct ls_trend *trend = &trends->all.items[i];
        if (growth->checks == 1)
            trend->first = trend->now;
        else
            trend->rises += trend->now.bytes > trend->previous_bytes;
        if (ls_trend_growth(trend) < least)
            continue;
        int64_t score =
            (int64_t)((double)ls_trend_growth(trend) * trend->rises / growth->checks) + 1;
        ranked[count++] =
            (struct ls_ranked){{.value = score, .weight = (uint64_t)score, .present = true}, i};
    }
    trends->grown = (struct ls_ranking){ranked, ls_rank(ranked, count)};
}

static void follow_stacks(struct ls_growth *growth, const uint64_t *keys)
{
    const struct ls_report *report = growth->request->report;
    growth->live = ls_report_total(report, LS_LIVE);
    growth->leaked = (struct ls_amount){0};
    begin_check(&growth->stacks);
    for (uint32_t i = 0; keys && i < report->stacks.count; i++) {
        const struct ls_stack *stack = &report->stacks.items[i];
        note(growth, &growth->stacks, keys[i], i, stack->totals[LS_LIVE])->leaked_bytes +=
            leaked_of(stack).bytes;
        ls_amount_add(&growth->leaked, leaked_of(stack));
    }
    end_check(growth, &growth->stacks, 1);
}

static void follow_rows(struct ls_growth *growth, const uint64_t *keys)
{
    growth->residency = ls_residency_of(growth->request);
    begin_check(&growth->rows);
    for (uint32_t i = 0; i < growth->residency.rows.count; i++) {
        const struct ls_resident_row *row = &growth->residency.rows.items[i];
        uint64_t key = ls_key_text(row->kind, row->name);
        note(growth, &growth->rows,
             keys && row->stack != LS_NONE ? ls_key_number(key, keys[row->stack]) : key, i,
             (struct ls_amount){row->bytes + row->swapped, row->count});
    }
    end_check(growth, &growth->rows, LEAST_RESIDENT_GROWTH);
}

void ls_growth_add(struct ls_growth *growth, const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    if (!growth->checks++)
        growth->first_milliseconds = report->milliseconds;
    growth->request = request;
    growth->elapsed_milliseconds = report->milliseconds - growth->first_milliseconds;
    growth->places = ls_places_of(report, request->arena);
    const uint64_t *keys = report->stacks.count
                               ? ls_must(ls_stack_keys(report, LS_SAME_ADDRESSES, request->arena))
                               : NULL;
    follow_stacks(growth, keys);
    follow_rows(growth, keys);
}

int64_t ls_trend_bytes_per_second(const struct ls_growth *growth, const struct ls_trend *trend)
{
    int64_t milliseconds = growth->elapsed_milliseconds > 0 ? growth->elapsed_milliseconds : 1;
    return (int64_t)((double)ls_trend_growth(trend) * 1000 / (double)milliseconds + 0.5);
}
