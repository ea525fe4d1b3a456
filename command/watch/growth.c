#include "command/watch/growth.h"

#include "command/analysis/columns.h"
#include "command/analysis/cost.h"
#include "command/analysis/places.h"
#include "command/match/identity.h"

enum { PLACES_SHOWN = 4 };

static struct ls_amount leaked_of(const struct ls_amount *totals)
{
    struct ls_amount leaked = totals[LS_DIRECT];
    ls_amount_add(&leaked, totals[LS_INDIRECT]);
    return leaked;
}

static void update(struct ls_growth *growth, const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    LS_FOR_EACH (trend, &growth->trends) {
        trend->previous_bytes = trend->now.bytes;
        trend->now = (struct ls_amount){0};
        trend->leaked_bytes = 0;
    }
    uint64_t *keys = report->stacks.count
                         ? ls_must(ls_stack_keys(report, LS_SAME_ADDRESSES, request->arena))
                         : NULL;
    for (uint32_t i = 0; keys && i < report->stacks.count; i++) {
        uint32_t at = ls_must_intern(&growth->by_key, growth->arena, keys[i], growth->trends.count);
        if (at == growth->trends.count)
            LS_MUST_PUSH(growth->arena, &growth->trends, (struct ls_trend){0});
        struct ls_trend *trend = &growth->trends.items[at];
        ls_amount_add(&trend->now, report->stacks.items[i].totals[LS_LIVE]);
        trend->leaked_bytes += leaked_of(report->stacks.items[i].totals).bytes;
        trend->stack = i;
    }
    LS_FOR_EACH (trend, &growth->trends) {
        if (growth->checks)
            trend->rises += trend->now.bytes > trend->previous_bytes;
        else
            trend->first = trend->now;
    }
    if (!growth->checks++)
        growth->first_milliseconds = report->milliseconds;
}

/* Growth is weighed by its steadiness, so that a stack that keeps growing passes a single jump. */
static size_t rank(const struct ls_growth *growth, struct ls_ranked *ranked)
{
    size_t count = 0;
    for (uint32_t i = 0; i < growth->trends.count; i++) {
        const struct ls_trend *trend = &growth->trends.items[i];
        int64_t grown = trend->now.bytes - trend->first.bytes;
        if (grown <= 0 || !trend->rises)
            continue;
        int64_t score = (int64_t)((double)grown * trend->rises / growth->checks) + 1;
        ranked[count++] =
            (struct ls_ranked){{.value = score, .weight = (uint64_t)score, .present = true}, i};
    }
    return ls_rank(ranked, count);
}

static void write_rows(const struct ls_growth *growth, const struct ls_request *request,
                       size_t most_rows, int64_t milliseconds)
{
    struct ls_ranked *ranked =
        LS_MUST_NEW(request->arena, struct ls_ranked, growth->trends.count + 1);
    size_t count = rank(growth, ranked);
    struct ls_places places = ls_places_of(request->report, request->arena);
    struct ls_columns table = {
        .request = request,
        .headings = {"BYTES/S", "GROWTH", "BLOCKS", "GREW", "LIVE", "LEAKED", "STACK"}};
    for (size_t i = 0; i < ls_min(count, most_rows); i++) {
        const struct ls_trend *trend = &growth->trends.items[ranked[i].index];
        int64_t grown = trend->now.bytes - trend->first.bytes;
        double rate = (double)grown * 1000 / (double)(milliseconds > 0 ? milliseconds : 1);
        ls_columns_number(&table, (int64_t)(rate + 0.5));
        ls_columns_number(&table, grown);
        ls_columns_number(&table, trend->now.blocks - trend->first.blocks);
        ls_columns_text(&table,
                        ls_arena_format(request->arena, "%u/%u", trend->rises, growth->checks - 1));
        ls_columns_number(&table, trend->now.bytes);
        ls_columns_number(&table, trend->leaked_bytes);
        ls_columns_text(&table, ls_stack_label(&places, trend->stack, PLACES_SHOWN));
    }
    ls_columns_write(&table);
    if (!count)
        ls_write_text(request->out, "  No stack has grown since the first check.\n");
    if (count > most_rows)
        ls_print(request->out, "  %zu more stack(s) have grown; see --top.\n", count - most_rows);
}

void ls_growth_add(struct ls_growth *growth, const struct ls_request *request, size_t most_rows)
{
    const struct ls_report *report = request->report;
    update(growth, request);
    struct ls_amount totals[LS_TOTAL_COUNT];
    for (int total = 0; total < LS_TOTAL_COUNT; total++)
        totals[total] = ls_report_total(report, (enum ls_total)total);
    long long elapsed = report->milliseconds - growth->first_milliseconds;
    ls_print(request->out, "%sCheck %u, after %lld.%lld s: %s live, of which %s leaked\n",
             growth->checks > 1 ? "\n" : "", growth->checks, elapsed / 1000, elapsed % 1000 / 100,
             ls_amount_text(report, totals[LS_LIVE]).text,
             ls_amount_text(report, leaked_of(totals)).text);
    if (growth->checks > 1)
        write_rows(growth, request, most_rows, elapsed);
}
