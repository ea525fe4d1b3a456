/* A check of `leakscan watch`, as one line of JSON. */
#include "command/formats/findings.h"
#include "command/watch/growth.h"
#include "scanner/model/snapshot_schema.h"
#include "scanner/writers/snapshot.h"

static void write_amount(struct ls_json *json, const char *key, struct ls_amount amount)
{
    ls_json_begin_object(json, key);
    ls_json_number(json, "bytes", amount.bytes);
    ls_json_number(json, "blocks", amount.blocks);
    ls_json_end_object(json);
}

static void write_trend(struct ls_json *json, const struct ls_growth *growth,
                        const struct ls_trend *trend)
{
    ls_json_number(json, "growth", ls_trend_growth(trend));
    ls_json_number(json, "bytes_per_second", ls_trend_bytes_per_second(growth, trend));
    ls_json_number(json, "rises", trend->rises);
}

static void write_stacks(struct ls_json *json, const struct ls_growth *growth, size_t top)
{
    const struct ls_report *report = growth->request->report;
    ls_json_begin_array(json, "stacks");
    for (size_t i = 0; i < ls_min(growth->stacks.grown.count, top); i++) {
        const struct ls_trend *trend =
            &growth->stacks.all.items[growth->stacks.grown.items[i].index];
        ls_json_begin_object(json, NULL);
        ls_json_number(json, "bytes", trend->now.bytes);
        ls_json_number(json, "blocks", trend->now.blocks);
        ls_json_number(json, "leaked_bytes", trend->leaked_bytes);
        write_trend(json, growth, trend);
        ls_write_json_stack(json, report, &report->stacks.items[trend->index]);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void write_rows(struct ls_json *json, const struct ls_growth *growth, size_t top)
{
    ls_json_begin_array(json, "resident");
    for (size_t i = 0; i < ls_min(growth->rows.grown.count, top); i++) {
        const struct ls_trend *trend = &growth->rows.all.items[growth->rows.grown.items[i].index];
        ls_json_begin_object(json, NULL);
        write_trend(json, growth, trend);
        ls_write_json_resident_row(json, growth->request->report,
                                   &growth->residency.rows.items[trend->index]);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

void ls_write_growth_json(const struct ls_growth *growth, size_t top)
{
    static const char *const members[] = {"unix_time", "pid", "processes", "problems"};
    const struct ls_report *report = growth->request->report;
    struct ls_json json = {.out = growth->request->out};
    ls_json_begin_object(&json, NULL);
    ls_json_number(&json, "check", growth->checks);
    ls_json_number(&json, "milliseconds", growth->elapsed_milliseconds);
    ls_json_flag(&json, "complete", !report->problems.count);
    for (size_t at = 0; at < LS_COUNT_OF(members); at++)
        ls_write_snapshot_member(&json, report, members[at]);
    write_amount(&json, "live", growth->live);
    write_amount(&json, "leaked", growth->leaked);
    if (report->resident.count) {
        ls_json_begin_object(&json, "total");
        ls_write_json_resident_figures(&json, &growth->residency.total);
        ls_json_end_object(&json);
        ls_json_begin_object(&json, "kinds");
        for (size_t kind = 0; kind < LS_RESIDENT_KIND_COUNT; kind++)
            ls_json_number(&json, ls_resident_kinds[kind], growth->residency.kinds[kind].bytes);
        ls_json_end_object(&json);
    }
    write_stacks(&json, growth, top);
    write_rows(&json, growth, top);
    ls_json_end_object(&json);
}
