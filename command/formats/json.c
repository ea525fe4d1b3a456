/* The json format: the chosen view for scripts, with each stack spelled out. */
#include <inttypes.h>
#include <string.h>

#include "command/analysis/holdings.h"
#include "command/analysis/ranking.h"
#include "command/analysis/resident.h"
#include "command/formats/findings.h"
#include "command/match/fingerprint.h"
#include "scanner/model/snapshot_schema.h"
#include "scanner/writers/estimate_text.h"
#include "scanner/writers/snapshot.h"
#include "scanner/writers/story_text.h"

enum { VERSION = 1, LINED_DEPTH = 4 };

static void write_figures(struct ls_json *json, struct ls_amount amount)
{
    ls_json_number(json, "bytes", amount.bytes);
    ls_json_number(json, "blocks", amount.blocks);
}

static void write_amount(struct ls_json *json, const char *key, struct ls_amount amount)
{
    ls_json_begin_object(json, key);
    write_figures(json, amount);
    ls_json_end_object(json);
}

static void write_totals(struct ls_json *json, const struct ls_report *report,
                         const struct ls_amount totals[LS_TOTAL_COUNT])
{
    struct ls_amount leaked = totals[LS_DIRECT];
    ls_amount_add(&leaked, totals[LS_INDIRECT]);
    write_amount(json, "leaked", leaked);
#define WRITE_TOTAL(constant, key, needs_profile) \
    if (report->profiled || !(needs_profile))     \
        write_amount(json, key, totals[constant]);
    LS_TOTALS(WRITE_TOTAL)
}

static void write_known_text(struct ls_json *json, const char *key, const char *text)
{
    if (*text)
        ls_json_text(json, key, text);
}

static void write_call(struct ls_json *json, const struct ls_report *report,
                       const struct ls_frame *frame, uint32_t position)
{
    ls_json_begin_object(json, NULL);
    if (position < frame->symbol_count) {
        const struct ls_symbol *symbol = &frame->symbols[position];
        write_known_text(json, "function", symbol->function);
        write_known_text(json, "linkage", symbol->linkage);
        write_known_text(json, "file", symbol->file);
        if (symbol->line)
            ls_json_number(json, "line", symbol->line);
    }
    if (position + 1 < frame->symbol_count)
        ls_json_flag(json, "inlined", true);
    if (frame->is_hook)
        ls_json_flag(json, "hook", true);
    if (frame->is_type || frame->is_shape)
        ls_json_flag(json, frame->is_type ? "type" : "shape", true);
    if (frame->module != LS_NONE) {
        ls_json_text(json, "module", report->modules.items[frame->module].path);
        write_known_text(json, "build_id", report->modules.items[frame->module].build_id);
    }
    ls_json_hex(json, "offset", frame->offset);
    ls_json_end_object(json);
}

static void write_frames(struct ls_json *json, const char *key, const struct ls_report *report,
                         const struct ls_stack *stack)
{
    ls_json_begin_array(json, key);
    for (uint32_t depth = 0; depth < stack->depth && !json->out->error; depth++) {
        const struct ls_frame *frame = &report->frames.items[stack->frames[depth]];
        for (uint32_t position = 0; position < ls_max(frame->symbol_count, 1); position++)
            write_call(json, report, frame, position);
    }
    ls_json_end_array(json);
}

void ls_write_json_stack(struct ls_json *json, const struct ls_report *report,
                         const struct ls_stack *stack)
{
    char fingerprint[17];
    ls_format(fingerprint, sizeof fingerprint, "%016" PRIx64, ls_stack_fingerprint(report, stack));
    ls_json_text(json, "fingerprint", fingerprint);
    ls_json_flag(json, "cut", stack->cut);
    write_frames(json, "frames", report, stack);
}

static void write_events(struct ls_json *json, const struct ls_report *report,
                         const struct ls_stack *leak)
{
    ls_json_begin_array(json, "events");
    for (uint32_t at = 0; at < leak->event_count; at++) {
        const struct ls_event *event = &leak->events[at];
        struct ls_stack stack = ls_event_stack(event), holder = ls_event_holder_stack(event);
        ls_json_begin_object(json, NULL);
        ls_json_text(json, "kind", ls_event_kind_name(event->kind));
        ls_json_number(json, "count", event->count);
        if (event->kind == LS_STORY_COUNT_RAISED || event->kind == LS_STORY_COUNT_LOWERED)
            ls_json_number(json, "unmatched", event->unmatched);
        write_known_text(json, "holder", event->holder);
        write_known_text(json, "reason", event->reason);
        ls_json_flag(json, "cut", event->cut);
        write_frames(json, "frames", report, &stack);
        if (holder.depth)
            write_frames(json, "holder_frames", report, &holder);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void write_leakers(struct ls_json *json, struct ls_leak_record record)
{
    ls_json_begin_array(json, "commands");
    LS_FOR_EACH (leaker, &record.stack->leakers) {
        if (!ls_leaker_amount(leaker, record.kind).blocks)
            continue;
        ls_json_begin_object(json, NULL);
        write_known_text(json, "command", leaker->command);
        ls_json_number(json, "processes", leaker->processes);
        write_figures(json, ls_leaker_amount(leaker, record.kind));
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void write_estimate(struct ls_json *json, const struct ls_report *report,
                           struct ls_estimate estimate)
{
    if (!ls_estimate_is_shown(report, estimate))
        return;
    ls_json_begin_object(json, "estimate");
    write_figures(json, estimate.amount);
    write_amount(json, "error", ls_estimate_error(estimate));
    ls_json_end_object(json);
}

static void write_sample_notes(struct ls_json *json, const struct ls_report *report,
                               const struct ls_stack *stack)
{
    write_estimate(json, report, stack->estimated_leaks);
    const struct ls_stack *like = ls_resembled_stack(report, stack);
    if (like) {
        ls_json_begin_object(json, "resembles");
        ls_write_json_stack(json, report, like);
        ls_json_end_object(json);
    }
}

static void write_leaks(struct ls_json *json, const struct ls_request *request)
{
    struct ls_leak_records records = ls_leak_records_of(request->report, request->arena);
    ls_json_begin_array(json, "leaks");
    LS_FOR_EACH (record, &records) {
        ls_json_begin_object(json, NULL);
        ls_json_text(json, "kind", record->kind == LS_DIRECT ? "direct" : "indirect");
        write_figures(json, record->stack->totals[record->kind]);
        if (record->kind == LS_DIRECT) {
            write_amount(json, "held", record->stack->totals[LS_HELD]);
            write_amount(json, "cycle", record->stack->totals[LS_CYCLE]);
        }
        ls_write_json_stack(json, request->report, record->stack);
        write_sample_notes(json, request->report, record->stack);
        if (record->stack->leakers.count)
            write_leakers(json, *record);
        if (record->kind == LS_DIRECT && record->stack->event_count)
            write_events(json, request->report, record->stack);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_write_snapshot_member(json, request->report, "suppressions");
}

static void write_sites(struct ls_json *json, const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    struct ls_scale scale = ls_scale_of(request);
    struct ls_ranking sites = ls_rank_stacks(request);
    ls_json_begin_array(json, "sites");
    LS_FOR_EACH (site, &sites) {
        if (ls_scale_hides(&scale, site->cost))
            continue;
        ls_json_begin_object(json, NULL);
        write_figures(json, site->cost.amount);
        write_totals(json, report, report->stacks.items[site->index].totals);
        ls_write_json_stack(json, report, &report->stacks.items[site->index]);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    write_amount(json, "below_threshold", scale.hidden.amount);
}

static void write_lines(struct ls_json *json, const struct ls_request *request)
{
    struct ls_scale scale = ls_scale_of(request);
    struct ls_places places = ls_places_of(request->report, request->arena);
    struct ls_ranking lines = ls_rank_lines(request, &places);
    ls_json_begin_array(json, "lines");
    LS_FOR_EACH (line, &lines) {
        if (ls_scale_hides(&scale, line->cost))
            continue;
        const struct ls_code_place *place = &places.places.items[line->index];
        ls_json_begin_object(json, NULL);
        write_figures(json, line->cost.amount);
        ls_json_text(json, "function", places.functions.items[place->function].name);
        write_known_text(json, "file", places.functions.items[place->function].file);
        if (place->line)
            ls_json_number(json, "line", place->line);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    write_amount(json, "below_threshold", scale.hidden.amount);
}

static void write_holders(struct ls_json *json, const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    struct ls_places places = ls_places_of(report, request->arena);
    struct ls_holdings holdings = ls_holdings_of(&places, request->metric);
    struct ls_scale scale = ls_holdings_choose(&holdings, request);
    ls_json_begin_array(json, "holders");
    LS_FOR_EACH (holding, &holdings) {
        if (!ls_holding_prune(holding, &scale))
            continue;
        ls_json_begin_object(json, NULL);
        ls_json_text(json, "root", holding->title);
        write_amount(json, "alone", holding->alone);
        write_amount(json, "shared", holding->shared);
        write_known_text(json, "sharer", holding->sharer);
        ls_json_begin_array(json, "steps");
        LS_FOR_EACH (step, &holding->steps) {
            ls_json_begin_object(json, NULL);
            ls_json_number(json, "depth", step->depth);
            write_amount(json, "alone", step->holder->alone);
            write_amount(json, "shared", step->holder->shared);
            ls_write_json_stack(json, report, &report->stacks.items[step->holder->stack]);
            ls_json_end_object(json);
        }
        ls_json_end_array(json);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    write_amount(json, "below_threshold", scale.hidden.amount);
}

static void write_regions(struct ls_json *json, const struct ls_request *request)
{
    ls_write_snapshot_member(json, request->report, "areas");
    ls_write_snapshot_member(json, request->report, "size_classes");
}

void ls_write_json_resident_figures(struct ls_json *json, const struct ls_resident_row *row)
{
    ls_json_number(json, "bytes", row->bytes);
    ls_json_number(json, "shared", row->shared);
    ls_json_number(json, "proportional", row->proportional);
    ls_json_number(json, "trimmable", row->trimmable);
    ls_json_number(json, "swapped", row->swapped);
}

void ls_write_json_resident_row(struct ls_json *json, const struct ls_report *report,
                                const struct ls_resident_row *row)
{
    ls_json_text(json, "kind", ls_resident_kinds[row->kind]);
    write_known_text(json, "name", row->name);
    ls_json_number(json, "count", row->count);
    ls_write_json_resident_figures(json, row);
    if (row->stack != LS_NONE)
        ls_write_json_stack(json, report, &report->stacks.items[row->stack]);
}

static void write_resident(struct ls_json *json, const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    struct ls_residency residency = ls_residency_of(request);
    ls_write_snapshot_member(json, report, "resident_estimated");
    ls_json_begin_object(json, "total");
    ls_write_json_resident_figures(json, &residency.total);
    ls_json_end_object(json);
    ls_json_begin_array(json, "resident");
    LS_FOR_EACH (row, &residency.rows) {
        ls_json_begin_object(json, NULL);
        ls_write_json_resident_row(json, report, row);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void write_timeline(struct ls_json *json, const struct ls_request *request)
{
    ls_write_snapshot_member(json, request->report, "timeline");
    ls_json_begin_array(json, "stacks");
    LS_FOR_EACH (stack, &request->report->stacks) {
        ls_json_begin_object(json, NULL);
        ls_write_json_stack(json, request->report, stack);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void write_summary(struct ls_json *json, const struct ls_request *request)
{
    static const char *const members[] = {
        "problems",   "program",  "command",        "pid",        "processes",    "profiled",
        "peak_slack", "only_new", "is_lower_bound", "is_sampled", "is_difference"};
    const struct ls_report *report = request->report;
    ls_json_text(json, "format", "leakscan-report");
    ls_json_number(json, "version", VERSION);
    ls_json_text(json, "view", request->view->name);
    ls_json_text(json, "metric", request->metric->name);
    ls_json_flag(json, "complete", !report->problems.count);
    for (size_t at = 0; at < LS_COUNT_OF(members); at++)
        ls_write_snapshot_member(json, report, members[at]);
    struct ls_amount totals[LS_TOTAL_COUNT];
    for (enum ls_total total = 0; total < LS_TOTAL_COUNT; total++)
        totals[total] = ls_report_total(report, total);
    ls_json_begin_object(json, "summary");
    write_totals(json, report, totals);
    ls_json_end_object(json);
}

const char *ls_write_json(const struct ls_request *request)
{
    /* The tree is the sites' stacks, folded. */
    static const struct {
        const char *view;
        void (*write)(struct ls_json *json, const struct ls_request *request);
    } bodies[] = {{"leaks", write_leaks},       {"sites", write_sites},
                  {"tree", write_sites},        {"lines", write_lines},
                  {"holders", write_holders},   {"regions", write_regions},
                  {"timeline", write_timeline}, {"resident", write_resident}};
    for (size_t at = 0; at < LS_COUNT_OF(bodies); at++) {
        if (strcmp(bodies[at].view, request->view->name) != 0)
            continue;
        struct ls_json json = {.out = request->out, .lined_depth = LINED_DEPTH};
        ls_json_begin_object(&json, NULL);
        write_summary(&json, request);
        bodies[at].write(&json, request);
        ls_json_end_object(&json);
        return NULL;
    }
    return "this view has no json form";
}
