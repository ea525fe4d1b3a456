/* SARIF 2.1.0, for code scanning: a result for each leak record. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "command/analysis/own_code.h"
#include "command/base/must.h"
#include "command/formats/findings.h"
#include "command/match/fingerprint.h"
#include "scanner/base/sort.h"
#include "scanner/names/function_names.h"
#include "scanner/text/json_writer.h"
#include "scanner/writers/leak_records.h"
#include "scanner/writers/stack_text.h"

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"

enum { LINED_DEPTH = 5 };

static const struct rule {
    const char *id, *name, *word, *level, *summary, *help;
} rules[] = {
    {"direct-leak", "DirectLeak", "Direct", "error", "Memory that nothing points to any more.",
     "The last pointer to these blocks was lost. Free them before that happens."},
    {"indirect-leak", "IndirectLeak", "Indirect", "warning",
     "Memory that only other leaked memory points to.",
     "Fix the direct leak that holds these blocks, and free them along with it."},
};

struct writer {
    struct ls_json json;
    const struct ls_report *report;
    struct ls_sources sources;
    struct ls_arena *arena;
    LS_VECTOR(char) text; /* For one string at a time. */
};

/* One function of a stack, inlined or not. */
struct call {
    const struct ls_frame *frame;
    const struct ls_symbol *symbol;
    const struct ls_source *source;
};

static void append(struct writer *writer, const char *text)
{
    for (; *text; text++)
        LS_MUST_PUSH(writer->arena, &writer->text, *text);
}

static void write_appended(struct writer *writer, const char *key)
{
    LS_MUST_PUSH(writer->arena, &writer->text, '\0');
    ls_json_text(&writer->json, key, writer->text.items);
    writer->text.count = 0;
}

static void write_uri(struct writer *writer, const char *path)
{
    append(writer, *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        bool plain = (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') ||
                     (*at >= '0' && *at <= '9') || strchr("/-._~", *at);
        char code[4];
        snprintf(code, sizeof code, plain ? "%c" : "%%%02X", *at);
        append(writer, code);
    }
    write_appended(writer, "uri");
}

/* In a message, braces mark placeholders and brackets mark links. */
static void write_message(struct writer *writer, const char *key, const char *text)
{
    ls_json_begin_object(&writer->json, key);
    for (; *text; text++) {
        if (strchr("{}[]\\", *text))
            LS_MUST_PUSH(writer->arena, &writer->text, strchr("{}", *text) ? *text : (char)'\\');
        LS_MUST_PUSH(writer->arena, &writer->text, *text);
    }
    write_appended(writer, "text");
    ls_json_end_object(&writer->json);
}

static void write_tool(struct writer *writer)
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
        write_message(writer, "shortDescription", rule->summary);
        write_message(writer, "fullDescription", rule->summary);
        write_message(writer, "help", rule->help);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_json_end_object(json);
}

static void write_invocation(struct writer *writer)
{
    struct ls_json *json = &writer->json;
    ls_json_begin_array(json, "invocations");
    ls_json_begin_object(json, NULL);
    ls_json_flag(json, "executionSuccessful", !writer->report->problems.count);
    ls_json_begin_array(json, "toolExecutionNotifications");
    LS_FOR_EACH (problem, &writer->report->problems) {
        ls_json_begin_object(json, NULL);
        ls_json_text(json, "level", "error");
        write_message(writer, "message",
                      ls_arena_format(writer->arena, "The check is incomplete: %s", *problem));
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_json_end_array(json);
}

static void write_root(struct writer *writer)
{
    ls_json_begin_object(&writer->json, "originalUriBaseIds");
    ls_json_begin_object(&writer->json, ROOT_ID);
    write_uri(writer, writer->sources.root);
    ls_json_end_object(&writer->json);
    ls_json_end_object(&writer->json);
}

static struct call call_at(const struct writer *writer, uint32_t index, uint32_t position)
{
    static const struct ls_symbol unnamed = {"", "", "", 0};
    const struct ls_frame *frame = &writer->report->frames.items[index];
    return (struct call){frame,
                         position < frame->symbol_count ? &frame->symbols[position] : &unnamed,
                         &writer->sources.of_frame[index][position]};
}

static uint32_t calls_in(const struct writer *writer, uint32_t frame)
{
    return (uint32_t)ls_max(writer->report->frames.items[frame].symbol_count, 1);
}

/* The innermost of the calls that are most the user's own. It has no frame for an empty stack. */
static struct call own_call(const struct writer *writer, const struct ls_stack *stack)
{
    struct call best = {0};
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        for (uint32_t at = 0; at < calls_in(writer, stack->frames[depth]); at++) {
            struct call call = call_at(writer, stack->frames[depth], at);
            if (!best.frame || call.source->ownership > best.source->ownership)
                best = call;
        }
    }
    return best;
}

static void write_physical_location(struct writer *writer, struct call call)
{
    struct ls_json *json = &writer->json;
    ls_json_begin_object(json, "physicalLocation");
    ls_json_begin_object(json, "artifactLocation");
    write_uri(writer, call.source->path);
    if (*call.source->path != '/')
        ls_json_text(json, "uriBaseId", ROOT_ID);
    ls_json_end_object(json);
    if (call.source->is_module && call.frame->offset <= INT64_MAX) {
        ls_json_begin_object(json, "address");
        ls_json_number(json, "absoluteAddress", (int64_t)call.frame->offset);
        ls_json_end_object(json);
    } else if (!call.source->is_module && call.symbol->line) {
        ls_json_begin_object(json, "region");
        ls_json_number(json, "startLine", call.symbol->line);
        ls_json_end_object(json);
    }
    ls_json_end_object(json);
}

static void write_location(struct writer *writer, const char *key, struct call call, bool physical)
{
    struct ls_json *json = &writer->json;
    ls_json_begin_object(json, key);
    if (physical && *call.source->path)
        write_physical_location(writer, call);
    if (*call.symbol->function) {
        ls_json_begin_array(json, "logicalLocations");
        ls_json_begin_object(json, NULL);
        ls_json_text(json, "fullyQualifiedName", call.symbol->function);
        ls_json_text(json, "kind", "function");
        ls_json_end_object(json);
        ls_json_end_array(json);
    }
    ls_json_end_object(json);
}

/* Files outside the root would be dead links in a viewer, so their frames have names only. */
static void write_stack(struct writer *writer, const struct ls_stack *stack)
{
    struct ls_json *json = &writer->json;
    ls_json_begin_array(json, "stacks");
    ls_json_begin_object(json, NULL);
    write_message(writer, "message",
                  stack->cut ? "Allocated from (outer frames were cut)" : "Allocated from");
    ls_json_begin_array(json, "frames");
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        for (uint32_t at = 0; at < calls_in(writer, stack->frames[depth]); at++) {
            struct call call = call_at(writer, stack->frames[depth], at);
            ls_json_begin_object(json, NULL);
            write_location(writer, "location", call, *call.source->path != '/');
            if (call.frame->module != LS_NONE)
                ls_json_text(json, "module",
                             ls_file_name(writer->report->modules.items[call.frame->module].path));
            ls_json_end_object(json);
        }
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_json_end_array(json);
}

static const char *describe(const struct writer *writer, struct ls_leak_record record,
                            const struct rule *rule, struct call call)
{
    struct ls_amount amount = record.stack->totals[record.kind];
    struct ls_amount held = record.stack->totals[LS_HELD];
    const char *function = call.frame ? call.symbol->function : "";
    const char *text = ls_arena_format(
        writer->arena, "%s leak %s %" PRId64 " byte(s) in %" PRId64 " object(s)%s%s.", rule->word,
        writer->report->is_difference ? "grew by" : "of", amount.bytes, amount.blocks,
        *function ? " allocated in " : "", function);
    if (record.kind != LS_DIRECT || held.blocks <= 0)
        return text;
    return ls_arena_format(writer->arena,
                           "%s It holds %" PRId64 " more byte(s) in %" PRId64 " object(s).", text,
                           held.bytes, held.blocks);
}

static void write_result(struct writer *writer, struct ls_leak_record record,
                         const char *fingerprint)
{
    struct ls_json *json = &writer->json;
    const struct rule *rule = &rules[record.kind == LS_INDIRECT];
    struct call call = own_call(writer, record.stack);
    ls_json_begin_object(json, NULL);
    ls_json_text(json, "ruleId", rule->id);
    ls_json_number(json, "ruleIndex", rule - rules);
    ls_json_text(json, "level", rule->level);
    write_message(writer, "message", describe(writer, record, rule, call));
    ls_json_begin_array(json, "locations");
    if (call.frame)
        write_location(writer, NULL, call, true);
    ls_json_end_array(json);
    ls_json_begin_object(json, "partialFingerprints");
    ls_json_text(json, "leakscanStack/v1", fingerprint);
    ls_json_end_object(json);
    write_stack(writer, record.stack);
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
static const char **fingerprints_of(const struct writer *writer, struct ls_leak_records records)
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

const char *ls_write_sarif(const struct ls_request *request)
{
    struct writer writer = {
        .json = {.out = request->out, .lined_depth = LINED_DEPTH},
        .report = request->report,
        .sources = ls_sources_of(request->report, request->source_root, request->arena),
        .arena = request->arena};
    struct ls_leak_records records = ls_leak_records_of(writer.report, writer.arena);
    if (writer.arena->failed)
        ls_out_of_memory();
    const char **fingerprints = fingerprints_of(&writer, records);

    struct ls_json *json = &writer.json;
    ls_json_begin_object(json, NULL);
    ls_json_text(json, "$schema", SCHEMA);
    ls_json_text(json, "version", "2.1.0");
    ls_json_begin_array(json, "runs");
    ls_json_begin_object(json, NULL);
    write_tool(&writer);
    write_invocation(&writer);
    write_root(&writer);
    ls_json_begin_array(json, "results");
    for (size_t at = 0; at < records.count && !request->out->error; at++)
        if (ls_leak_record_grew(records.items[at]))
            write_result(&writer, records.items[at], fingerprints[at]);
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_json_end_array(json);
    ls_json_end_object(json);
    return NULL;
}
