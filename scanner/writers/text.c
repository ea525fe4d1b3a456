#include "scanner/writers/text.h"

#include <inttypes.h>

#include "scanner/base/sort.h"
#include "scanner/writers/estimate_text.h"
#include "scanner/writers/frame_format.h"
#include "scanner/writers/leak_records.h"
#include "scanner/writers/stack_text.h"
#include "scanner/writers/story_text.h"

#define RED "\033[1m\033[31m"
#define BLUE "\033[1m\033[34m"
#define YELLOW "\033[1m\033[33m"
#define PLAIN "\033[0m"
#define LSAN_BANNER_RULE "================================================================="
#define LSAN_TABLE_RULE "-----------------------------------------------------"

enum { MOST_FIXED_PLACES = 20, MOST_LEAKERS = 10 };

struct object {
    uintptr_t record; /* From record_key(). */
    uint64_t address, size;
    const char *contents;
};

struct writer {
    struct ls_output *out;
    const struct ls_report *report;
    const struct ls_text_style *style;
    struct ls_arena *arena;
    LS_VECTOR(struct object) objects;
};

static bool is_nothing(struct ls_amount amount)
{
    return !amount.bytes && !amount.blocks;
}

static void paint(const struct writer *writer, const char *color)
{
    if (writer->style->color)
        ls_write_text(writer->out, color);
}

static void end_painted_line(const struct writer *writer)
{
    paint(writer, PLAIN);
    ls_write_text(writer->out, "\n");
}

/* Writes "BEFORE bytes BETWEEN blocks AFTER". */
static void write_amount(const struct writer *writer, const char *before, const char *between,
                         const char *after, struct ls_amount amount)
{
    bool plus = writer->report->is_difference;
    ls_print(writer->out, "%s %s%" PRId64 " %s %s%" PRId64 " %s", before,
             plus && amount.bytes > 0 ? "+" : "", amount.bytes, between,
             plus && amount.blocks > 0 ? "+" : "", amount.blocks, after);
}

static const char *tool_name(const struct writer *writer)
{
    return writer->style->lsan_wording ? "LeakSanitizer" : "leakscan";
}

static void write_problems(const struct writer *writer)
{
    LS_FOR_EACH (problem, &writer->report->problems) {
        paint(writer, YELLOW);
        ls_print(writer->out,
                 "==%" PRId64 "==WARNING: leakscan: incomplete check: ", writer->report->pid);
        ls_write_harmless(writer->out, *problem);
        end_painted_line(writer);
    }
    /* A harness that looks only for tokens must not take the check for a clean one. */
    if (writer->report->problems.count && writer->style->dedup_frames)
        ls_write_text(writer->out, "DEDUP_TOKEN: incomplete check\n");
}

static void write_banner(const struct writer *writer)
{
    if (writer->style->lsan_wording)
        ls_write_text(writer->out, "\n" LSAN_BANNER_RULE "\n");
    paint(writer, RED);
    if (writer->report->is_difference)
        ls_write_text(writer->out, "leakscan: changes in leaks");
    else
        ls_print(writer->out, "==%" PRId64 "==ERROR: %s: detected memory leaks",
                 writer->report->pid, tool_name(writer));
    end_painted_line(writer);
    ls_write_text(writer->out, "\n");
}

static uintptr_t record_key(size_t stack, bool direct)
{
    return 1 + stack * 2 + direct;
}

static int compare_objects(const void *left, const void *right, const void *context)
{
    const struct object *a = left;
    const struct object *b = right;
    return a->record != b->record ? ls_compare_first_word(a, b, context)
                                  : ls_order(a->address, b->address);
}

static void index_objects(struct writer *writer, struct ls_arena *arena)
{
    if (!LS_RESERVE(arena, &writer->objects, writer->report->objects.count))
        return;
    LS_FOR_EACH (object, &writer->report->objects)
        writer->objects.items[writer->objects.count++] =
            (struct object){record_key(object->stack, object->direct), object->address,
                            object->size, object->contents};
    LS_SORT(&writer->objects, compare_objects, NULL);
}

static void write_objects(const struct writer *writer, struct ls_leak_record record)
{
    uintptr_t key =
        record_key((size_t)(record.stack - writer->report->stacks.items), record.kind == LS_DIRECT);
    size_t first = LS_COUNT_UP_TO(&writer->objects, key - 1);
    size_t end = LS_COUNT_UP_TO(&writer->objects, key);
    if (first < end)
        ls_write_text(writer->out, "Objects leaked above:\n");
    for (size_t at = first; at < end; at++) {
        const struct object *object = &writer->objects.items[at];
        ls_print(writer->out, "0x%" PRIx64 " (%" PRIu64 " bytes)%s", object->address, object->size,
                 *object->contents ? " " : "");
        ls_write_harmless(writer->out, object->contents);
        ls_write_text(writer->out, "\n");
    }
}

static void write_consequences(const struct writer *writer, const struct ls_amount totals[])
{
    if (!is_nothing(totals[LS_HELD]))
        write_amount(writer, "  it holds", "more byte(s) in", "object(s)\n", totals[LS_HELD]);
    int64_t cycles = totals[LS_CYCLE].blocks;
    if (cycles <= 0 || writer->report->is_difference)
        return;
    if (totals[LS_DIRECT].blocks == 1)
        ls_write_text(writer->out, "  it is");
    else
        ls_print(writer->out, "  %" PRId64 " of these %s", cycles, cycles == 1 ? "is" : "are each");
    ls_write_text(writer->out, " the largest block of a cycle that nothing else points to\n");
}

static void write_leakers(const struct writer *writer, struct ls_leak_record record)
{
    size_t shown = 0;
    int64_t other_processes = 0;
    LS_FOR_EACH (leaker, &record.stack->leakers) {
        int64_t blocks = ls_leaker_amount(leaker, record.kind).blocks;
        if (!blocks)
            continue;
        if (!*leaker->command || shown == MOST_LEAKERS) {
            other_processes += leaker->processes;
            continue;
        }
        ls_print(writer->out, "%s    %" PRId64 " block(s) in %" PRId64 " run(s) of: ",
                 shown++ ? "" : "  leaked by:\n", blocks, leaker->processes);
        ls_write_harmless(writer->out, leaker->command);
        ls_write_text(writer->out, "\n");
    }
    if (other_processes)
        ls_print(writer->out, "%s %" PRId64 " run(s) of other commands\n",
                 shown ? "    and" : "  leaked by", other_processes);
}

static void write_record(const struct writer *writer, struct ls_leak_record record)
{
    bool direct = record.kind == LS_DIRECT;
    bool is_kind = ls_stack_is_kind(writer->report, record.stack);
    paint(writer, BLUE);
    write_amount(
        writer, direct ? "Direct leak of" : "Indirect leak of", "byte(s) in",
        is_kind ? "object(s) " : "object(s) allocated from:", record.stack->totals[record.kind]);
    if (is_kind)
        ls_write_kind(writer->out, writer->report, record.stack, writer->style);
    end_painted_line(writer);
    if (!is_kind)
        ls_write_stack(writer->out, writer->report, record.stack, writer->style);
    if (direct) {
        write_consequences(writer, record.stack->totals);
        ls_write_story(writer->out, writer->report, record.stack, writer->style, writer->arena);
    }
    ls_write_sample_notes(writer->out, writer->report, record, writer->style);
    write_leakers(writer, record);
    write_objects(writer, record);
    ls_write_text(writer->out, "\n");
    ls_write_dedup_token(writer->out, writer->report, record.stack, writer->style);
}

static void write_records(struct writer *writer, struct ls_leak_records sorted,
                          struct ls_arena *arena)
{
    size_t count = sorted.count;
    size_t shown = writer->style->max_records ? ls_min(writer->style->max_records, count) : count;
    index_objects(writer, arena);
    if (shown < count)
        ls_print(writer->out, "The %zu top leak(s):\n", shown);
    for (size_t cursor = 0, at = 0; at < shown && !writer->out->error; at++) {
        struct ls_leak_record unsorted;
        if (sorted.items)
            write_record(writer, sorted.items[at]);
        else if (ls_leak_record_next(writer->report, &cursor, &unsorted))
            write_record(writer, unsorted);
    }
    if (shown < count)
        ls_print(writer->out, "Omitting %zu more leak(s).\n", count - shown);
}

static void write_used_suppressions(const struct writer *writer)
{
    bool any = false;
    LS_FOR_EACH (rule, &writer->report->suppressions) {
        if (is_nothing(rule->matched))
            continue;
        if (!any)
            ls_write_text(writer->out,
                          LSAN_TABLE_RULE "\nSuppressions used:\n  count      bytes template\n");
        any = true;
        ls_print(writer->out, "%7" PRId64 " %10" PRId64 " ", rule->matched.blocks,
                 rule->matched.bytes);
        ls_write_harmless(writer->out, rule->pattern);
        ls_write_text(writer->out, "\n");
    }
    if (any)
        ls_write_text(writer->out, LSAN_TABLE_RULE "\n\n");
}

static void write_unused_suppressions(const struct writer *writer)
{
    bool any = false;
    LS_FOR_EACH (rule, &writer->report->suppressions) {
        if (!is_nothing(rule->matched))
            continue;
        ls_write_text(writer->out, any ? "  " : "Suppressions that never matched:\n  ");
        any = true;
        ls_write_harmless(writer->out, rule->file);
        ls_print(writer->out, ":%" PRIu32 ": ", rule->line);
        ls_write_harmless(writer->out, rule->pattern);
        ls_write_text(writer->out, "\n");
    }
    if (any)
        ls_write_text(writer->out, "\n");
}

static void write_baseline(const struct writer *writer, const struct ls_baseline_outcome *baseline)
{
    if (!is_nothing(baseline->known))
        write_amount(writer, "Known from the baseline, and not shown:", "byte(s) in",
                     "allocation(s).\n", baseline->known);
    if (!is_nothing(baseline->fixed))
        write_amount(writer,
                     baseline->of_many_processes
                         ? "Fixed since the baseline, or left to its other processes:"
                         : "No longer leaked, or fixed since the baseline:",
                     "byte(s) in", "allocation(s).\n", baseline->fixed);
    size_t shown = ls_min(baseline->fixed_places.count, MOST_FIXED_PLACES);
    for (size_t at = 0; at < shown; at++) {
        ls_write_text(writer->out, "  ");
        ls_write_harmless(writer->out, baseline->fixed_places.items[at]);
        ls_write_text(writer->out, "\n");
    }
    if (shown < baseline->fixed_places.count)
        ls_print(writer->out, "  and %zu more\n", baseline->fixed_places.count - shown);
    if (!is_nothing(baseline->known) || !is_nothing(baseline->fixed))
        ls_write_text(writer->out, "\n");
}

static void write_summary(const struct writer *writer, size_t records)
{
    const struct ls_report *report = writer->report;
    const char *scope = writer->style->filtered ? " in the chosen stacks" : "";
    if (records) {
        struct ls_amount leaked = ls_report_total(report, LS_DIRECT);
        ls_amount_add(&leaked, ls_report_total(report, LS_INDIRECT));
        ls_print(writer->out, "SUMMARY: %s", tool_name(writer));
        write_amount(writer, ":", "byte(s) leaked in", "allocation(s).\n", leaked);
    } else if (report->problems.count) {
        ls_write_text(writer->out, "SUMMARY: leakscan: the check is incomplete.\n");
    } else if (report->is_difference) {
        ls_print(writer->out, "SUMMARY: leakscan: no change in leaks%s.\n", scope);
    } else if (!writer->style->lsan_wording) {
        ls_print(writer->out, "SUMMARY: leakscan: no leaks%s.\n", scope);
    }
}

void ls_write_leaks_text(struct ls_output *out, const struct ls_report *report,
                         const struct ls_text_style *style, struct ls_arena *arena)
{
    struct writer writer = {.out = out, .report = report, .style = style, .arena = arena};
    struct ls_leak_records records = ls_leak_records_of(report, arena);
    if (!records.count && !report->problems.count && style->quiet_when_clean)
        return;
    write_problems(&writer);
    if (records.count && !style->hide_records) {
        write_banner(&writer);
        write_records(&writer, records, arena);
    }
    if (style->show_suppressions) {
        write_used_suppressions(&writer);
        write_unused_suppressions(&writer);
    }
    if (style->baseline)
        write_baseline(&writer, style->baseline);
    if (report->is_lower_bound && (records.count || !report->problems.count))
        ls_write_text(out, "This is a lower bound: old words in recycled blocks can hide leaks.\n");
    if (!style->hide_summary)
        write_summary(&writer, records.count);
}
