/* SARIF 2.1.0, for code scanning: a result for each leak record. */
#include <ctype.h>
#include <inttypes.h>

#include "command/base/must.h"
#include "command/formats/findings.h"
#include "command/formats/sarif/parts.h"
#include "command/match/fingerprint.h"
#include "scanner/base/sort.h"
#include "scanner/writers/leak_records.h"
#include "scanner/writers/stack_text.h"
#include "scanner/writers/story_text.h"

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

enum { LINED_DEPTH = 5 };
/* GitHub refuses a run with more results, shows no more than the second figure, and limits the size
 * of a file. */
enum { MOST_RESULTS = 25000, MOST_CODE_FLOWS = 5000 };

static const struct rule {
    const char *id, *name, *word, *level, *summary, *help;
} rules[] = {
    {"direct-leak", "DirectLeak", "Direct", "error", "Memory that nothing points to any more.",
     "The last pointer to these blocks was lost. Free them before that happens."},
    {"indirect-leak", "IndirectLeak", "Indirect", "warning",
     "Memory that only other leaked memory points to.",
     "Fix the direct leak that holds these blocks, and free them along with it."},
};

static void write_tool(struct ls_sarif *writer)
{
    struct ls_json *json = &writer->json;
    ls_json_begin_object(json, "tool");
    ls_json_begin_object(json, "driver");
    ls_json_text(json, "name", "leakscan");
    ls_json_text(json, "version", LEAKSCAN_VERSION);
    ls_json_begin_array(json, "rules");
    for (const struct rule *rule = rules; rule < rules + LS_COUNT_OF(rules); rule++) {
        ls_json_begin_object(json, NULL);
        ls_json_text(json, "id", rule->id);
        ls_json_text(json, "name", rule->name);
        ls_sarif_message(writer, "shortDescription", rule->summary);
        ls_sarif_message(writer, "fullDescription", rule->summary);
        ls_sarif_message(writer, "help", rule->help);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_json_end_object(json);
}

static void write_notification(struct ls_sarif *writer, const char *level, const char *text)
{
    ls_json_begin_object(&writer->json, NULL);
    ls_json_text(&writer->json, "level", level);
    ls_sarif_message(writer, "message", text);
    ls_json_end_object(&writer->json);
}

static void write_invocation(struct ls_sarif *writer, size_t results)
{
    struct ls_json *json = &writer->json;
    ls_json_begin_array(json, "invocations");
    ls_json_begin_object(json, NULL);
    ls_json_flag(json, "executionSuccessful", !writer->report->problems.count);
    ls_json_begin_array(json, "toolExecutionNotifications");
    LS_FOR_EACH (problem, &writer->report->problems)
        write_notification(writer, "error",
                           ls_arena_format(writer->arena, "The check is incomplete: %s", *problem));
    if (results > MOST_RESULTS)
        write_notification(
            writer, "warning",
            ls_arena_format(
                writer->arena,
                "Only the first %d of %zu leaks are results: direct ones, then the largest.",
                MOST_RESULTS, results));
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_json_end_array(json);
}

static const char *name_a_leaker(const struct ls_sarif *writer, struct ls_leak_record record,
                                 const char *text)
{
    LS_FOR_EACH (leaker, &record.stack->leakers)
        if (*leaker->command && ls_leaker_amount(leaker, record.kind).blocks)
            return ls_arena_format(writer->arena, "%s To see it, run: %s", text, leaker->command);
    return text;
}

static const char *add_story(const struct ls_sarif *writer, const struct ls_event *first,
                             const char *text)
{
    struct ls_stack stack = ls_event_stack(first);
    struct ls_sarif_call call = ls_sarif_own_call(writer, &stack);
    const char *function = call.frame ? call.symbol->function : "";
    const char *title = ls_event_title(first, writer->arena);
    return ls_arena_format(writer->arena, "%s %c%s%s%s.", text, toupper((unsigned char)*title),
                           title + 1, *function ? " in " : "", function);
}

static const char *describe(const struct ls_sarif *writer, struct ls_leak_record record,
                            const struct rule *rule, struct ls_sarif_call call)
{
    struct ls_amount amount = record.stack->totals[record.kind];
    struct ls_amount held = record.stack->totals[LS_HELD];
    const char *function = call.frame ? call.symbol->function : "";
    const char *text = ls_arena_format(
        writer->arena, "%s leak %s %" PRId64 " byte(s) in %" PRId64 " object(s)%s%s.", rule->word,
        writer->report->is_difference ? "grew by" : "of", amount.bytes, amount.blocks,
        *function ? " allocated in " : "", function);
    if (record.kind == LS_DIRECT && record.stack->event_count)
        text = add_story(writer, record.stack->events, text);
    if (record.kind != LS_DIRECT || held.blocks <= 0)
        return text;
    return ls_arena_format(writer->arena,
                           "%s It holds %" PRId64 " more byte(s) in %" PRId64 " object(s).", text,
                           held.bytes, held.blocks);
}

static void write_result(struct ls_sarif *writer, struct ls_leak_record record,
                         const char *fingerprint, bool with_flow)
{
    struct ls_json *json = &writer->json;
    const struct rule *rule = &rules[record.kind == LS_INDIRECT];
    struct ls_sarif_call call = ls_sarif_own_call(writer, record.stack);
    ls_json_begin_object(json, NULL);
    ls_json_text(json, "ruleId", rule->id);
    ls_json_number(json, "ruleIndex", rule - rules);
    ls_json_text(json, "level", rule->level);
    ls_sarif_message(writer, "message",
                     name_a_leaker(writer, record, describe(writer, record, rule, call)));
    ls_json_begin_array(json, "locations");
    ls_sarif_place(writer, NULL, call);
    ls_json_end_array(json);
    ls_json_begin_object(json, "partialFingerprints");
    ls_json_text(json, "leakscanStack/v1", fingerprint);
    /* The only one that GitHub follows a result by. */
    ls_json_text(json, "primaryLocationLineHash", fingerprint);
    ls_json_end_object(json);
    ls_sarif_stack(writer, record.stack);
    if (with_flow)
        ls_sarif_code_flow(writer, record.stack, record.kind == LS_DIRECT);
    ls_json_begin_object(json, "properties");
    ls_json_number(json, "bytes", record.stack->totals[record.kind].bytes);
    ls_json_number(json, "blocks", record.stack->totals[record.kind].blocks);
    ls_json_end_object(json);
    ls_json_end_object(json);
}

static int compare_places(const void *left, const void *right, const void *report)
{
    const struct ls_leak_record *a = *(const struct ls_leak_record *const *)left;
    const struct ls_leak_record *b = *(const struct ls_leak_record *const *)right;
    int order = ls_order(a->kind, b->kind);
    return order ? order : ls_compare_stacks(report, a->stack, b->stack);
}

/* Leaks from several lines of one function share a stack fingerprint. They are numbered by their
 * place in the code, which holds better from run to run than their size. */
static const char **fingerprints_of(const struct ls_sarif *writer, struct ls_leak_records records)
{
    const struct ls_leak_record **order =
        LS_MUST_NEW(writer->arena, const struct ls_leak_record *, records.count);
    const char **texts = LS_MUST_NEW(writer->arena, const char *, records.count);
    for (size_t at = 0; at < records.count; at++)
        order[at] = &records.items[at];
    ls_sort(order, records.count, sizeof(void *), compare_places, writer->report);
    struct ls_map counts = {0};
    for (size_t at = 0; at < records.count; at++) {
        uint64_t hash = ls_stack_fingerprint(writer->report, order[at]->stack);
        uint32_t number = ls_must_intern(&counts, writer->arena, hash, 0) + 1;
        ls_map_put(&counts, writer->arena, hash, number);
        texts[order[at] - records.items] =
            ls_arena_format(writer->arena, "%016" PRIx64 ":%" PRIu32, hash, number);
    }
    return texts;
}

ls_error ls_write_sarif(const struct ls_request *request)
{
    struct ls_sarif writer = {
        .json = {.out = request->out, .lined_depth = LINED_DEPTH},
        .report = request->report,
        .sources = ls_sources_of(request->report, request->source_root, request->arena),
        .arena = request->arena};
    struct ls_leak_records records = ls_leak_records_of(writer.report, writer.arena);
    if (writer.arena->failed)
        ls_out_of_memory();
    const char **fingerprints = fingerprints_of(&writer, records);
    size_t results = 0;
    LS_FOR_EACH (record, &records)
        results += ls_leak_record_grew(*record);

    struct ls_json *json = &writer.json;
    ls_json_begin_object(json, NULL);
    ls_json_text(json, "$schema", SCHEMA);
    ls_json_text(json, "version", "2.1.0");
    ls_json_begin_array(json, "runs");
    ls_json_begin_object(json, NULL);
    write_tool(&writer);
    write_invocation(&writer, results);
    ls_sarif_root(&writer);
    ls_json_begin_array(json, "results");
    for (size_t at = 0, written = 0;
         at < records.count && written < MOST_RESULTS && !request->out->error; at++)
        if (ls_leak_record_grew(records.items[at]))
            write_result(&writer, records.items[at], fingerprints[at], written++ < MOST_CODE_FLOWS);
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_json_end_array(json);
    ls_json_end_object(json);
    return NULL;
}
