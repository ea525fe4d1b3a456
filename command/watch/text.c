/* A check of `leakscan watch`, for people. */
#include "command/analysis/columns.h"
#include "command/watch/growth.h"
#include "scanner/model/snapshot_schema.h"

static void add_trend(struct ls_columns *table, const struct ls_growth *growth,
                      const struct ls_trend *trend)
{
    ls_columns_number(table, ls_trend_bytes_per_second(growth, trend));
    ls_columns_number(table, ls_trend_growth(trend));
    ls_columns_number(table, trend->now.blocks - trend->first.blocks);
    ls_columns_text(
        table, ls_arena_format(table->request->arena, "%u/%u", trend->rises, growth->checks - 1));
    ls_columns_number(table, trend->now.bytes);
}

static void write_stacks(const struct ls_growth *growth, size_t top)
{
    struct ls_output *out = growth->request->out;
    size_t count = growth->stacks.grown.count;
    struct ls_columns table = {
        .request = growth->request,
        .headings = {"BYTES/S", "GROWTH", "BLOCKS", "GREW", "LIVE", "LEAKED", "STACK"}};
    for (size_t i = 0; i < ls_min(count, top); i++) {
        const struct ls_trend *trend =
            &growth->stacks.all.items[growth->stacks.grown.items[i].index];
        add_trend(&table, growth, trend);
        ls_columns_number(&table, trend->leaked_bytes);
        ls_columns_text(&table, ls_stack_label(&growth->places, trend->index, LS_GROWTH_PLACES));
    }
    ls_columns_write(&table);
    if (!count)
        ls_write_text(out, "  No stack has grown since the first check.\n");
    if (count > top)
        ls_print(out, "  %zu more stack(s) have grown; see --top.\n", count - top);
}

static void write_rows(const struct ls_growth *growth, size_t top)
{
    struct ls_columns table = {
        growth->request, "Resident memory outside blocks",
        .headings = {"BYTES/S", "GROWTH", "COUNT", "GREW", "BYTES", "KIND", "CAUSE"}};
    size_t count = 0;
    LS_FOR_EACH (ranked, &growth->rows.grown) {
        const struct ls_trend *trend = &growth->rows.all.items[ranked->index];
        const struct ls_resident_row *row = &growth->residency.rows.items[trend->index];
        if (row->kind == LS_RESIDENT_LIVE || row->kind == LS_RESIDENT_LEAKED || count++ >= top)
            continue;
        add_trend(&table, growth, trend);
        ls_columns_text(&table, ls_resident_kinds[row->kind]);
        ls_columns_text(&table, ls_resident_cause(&growth->places, row, LS_GROWTH_PLACES));
    }
    ls_columns_write(&table);
    if (count > top)
        ls_print(growth->request->out, "  %zu more row(s) have grown; see --top.\n", count - top);
}

void ls_write_growth_text(const struct ls_growth *growth, size_t top)
{
    const struct ls_report *report = growth->request->report;
    struct ls_output *out = growth->request->out;
    long long elapsed = growth->elapsed_milliseconds;
    ls_print(out, "%sCheck %u, after %lld.%lld s: %s live, of which %s leaked\n",
             growth->checks > 1 ? "\n" : "", growth->checks, elapsed / 1000, elapsed % 1000 / 100,
             ls_amount_text(report, growth->live).text,
             ls_amount_text(report, growth->leaked).text);
    if (report->resident.count)
        ls_print(out, "  %lld byte(s) resident and %lld in swap, in %lld process(es)\n",
                 (long long)growth->residency.total.bytes,
                 (long long)growth->residency.total.swapped, (long long)report->processes);
    if (growth->checks == 1)
        return;
    write_stacks(growth, top);
    write_rows(growth, top);
}
