/* JUnit's XML, for CI servers: a failed test for each command that leaked, with its records. */
#include <inttypes.h>
#include <string.h>

#include "command/base/must.h"
#include "command/formats/findings.h"
#include "scanner/base/sort.h"
#include "scanner/writers/leak_records.h"
#include "scanner/writers/stack_text.h"

/* One command's share of one record. */
struct finding {
    const char *command;
    const struct ls_leak_record *record;
    struct ls_amount amount;
};

struct findings {
    struct finding *items;
    size_t count, capacity;
};

/* What is written to `text` comes out as character data. It must have no control characters but
 * newlines, and be UTF-8, as it is after ls_write_harmless(). */
struct writer {
    const struct ls_request *request;
    struct ls_output *out;
    struct ls_output text;
    uint32_t last_bytes;
};

static ls_error escape(void *context, const void *data, size_t size)
{
    /* U+FFFE and U+FFFF are no characters to XML. */
    enum { NON_CHARACTER = 0xefbfbe, NON_CHARACTER_MASK = 0xfffffe, REPLACEMENT_END = 0xbd };
    struct writer *writer = context;
    for (const uint8_t *at = data; size--; at++) {
        writer->last_bytes = writer->last_bytes << 8 | *at;
        bool is_refused = (writer->last_bytes & NON_CHARACTER_MASK) == NON_CHARACTER;
        ls_print(writer->out, strchr("<>&\"", *at) ? "&#%d;" : "%c",
                 is_refused ? REPLACEMENT_END : *at);
    }
    return NULL;
}

static void write_escaped(struct writer *writer, const char *text)
{
    ls_write_harmless(&writer->text, text);
    ls_output_flush(&writer->text);
}

static void begin_case(struct writer *writer, const char *name)
{
    ls_write_text(writer->out, "    <testcase classname=\"leakscan\" name=\"");
    write_escaped(writer, name);
    ls_write_text(writer->out, "\">\n");
}

static int compare_findings(const void *left, const void *right, const void *context)
{
    (void)context;
    const struct finding *a = left, *b = right;
    int order = strcmp(a->command, b->command);
    return order ? order : ls_order((uintptr_t)a->record, (uintptr_t)b->record);
}

static struct findings findings_of(const struct ls_request *request, const char *whole_command)
{
    struct findings findings = {0};
    struct ls_leak_records records = ls_leak_records_of(request->report, request->arena);
    LS_FOR_EACH (record, &records) {
        if (!ls_leak_record_grew(*record))
            continue;
        size_t before = findings.count;
        LS_FOR_EACH (leaker, &record->stack->leakers) {
            struct finding finding = {*leaker->command ? leaker->command : "other commands", record,
                                      ls_leaker_amount(leaker, record->kind)};
            if (finding.amount.blocks)
                LS_MUST_PUSH(request->arena, &findings, finding);
        }
        if (findings.count == before)
            LS_MUST_PUSH(
                request->arena, &findings,
                (struct finding){whole_command, record, record->stack->totals[record->kind]});
    }
    LS_SORT(&findings, compare_findings, NULL);
    return findings;
}

/* The position after the last finding of the same command. */
static size_t end_of_case(struct findings findings, size_t first)
{
    size_t end = first;
    while (end < findings.count &&
           !strcmp(findings.items[end].command, findings.items[first].command))
        end++;
    return end;
}

static void write_failure(struct writer *writer, const struct finding *first,
                          const struct finding *end)
{
    struct ls_amount sum = {0};
    for (const struct finding *finding = first; finding < end; finding++)
        ls_amount_add(&sum, finding->amount);
    begin_case(writer, first->command);
    ls_print(writer->out,
             "      <failure type=\"leak\" message=\"%" PRId64 " byte(s) leaked in %" PRId64
             " allocation(s)\">",
             sum.bytes, sum.blocks);
    for (const struct finding *finding = first; finding < end; finding++) {
        ls_print(&writer->text,
                 "%s leak of %" PRId64 " byte(s) in %" PRId64 " object(s) allocated from:\n",
                 finding->record->kind == LS_DIRECT ? "Direct" : "Indirect", finding->amount.bytes,
                 finding->amount.blocks);
        ls_write_stack(&writer->text, writer->request->report, finding->record->stack,
                       &(struct ls_text_style){0});
        ls_write_text(&writer->text, "\n");
    }
    ls_output_flush(&writer->text);
    ls_write_text(writer->out, "</failure>\n    </testcase>\n");
}

/* This case is always there, so that a clean run does not look like one without tests. */
static void write_completeness(struct writer *writer)
{
    const struct ls_report *report = writer->request->report;
    begin_case(writer, "the check is complete");
    if (report->problems.count) {
        ls_write_text(writer->out,
                      "      <error type=\"incomplete\" message=\"the check is incomplete\">");
        LS_FOR_EACH (problem, &report->problems) {
            write_escaped(writer, *problem);
            ls_write_text(writer->out, "\n");
        }
        ls_write_text(writer->out, "</error>\n");
    }
    ls_write_text(writer->out, "    </testcase>\n");
}

ls_error ls_write_junit(const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    struct writer writer = {.request = request, .out = request->out};
    ls_output_to_sink(&writer.text, escape, &writer);
    struct findings findings = findings_of(request, *report->command ? report->command : "leaks");
    size_t failures = 0;
    for (size_t at = 0; at < findings.count; at = end_of_case(findings, at))
        failures++;

    ls_print(writer.out,
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
             "  <testsuite name=\"leakscan\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\" "
             "skipped=\"0\">\n",
             failures + 1, failures, report->problems.count > 0);
    write_completeness(&writer);
    for (size_t at = 0, end; at < findings.count && !writer.out->error; at = end) {
        end = end_of_case(findings, at);
        write_failure(&writer, findings.items + at, findings.items + end);
    }
    ls_write_text(writer.out, "  </testsuite>\n</testsuites>\n");
    return NULL;
}
