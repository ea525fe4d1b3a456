/* A check of `leakscan watch`, in Prometheus's text format 0.0.4. */
#include "command/match/identity.h"
#include "command/watch/growth.h"
#include "scanner/model/snapshot_schema.h"

struct exposition {
    const struct ls_growth *growth;
    struct ls_output *out;
    const char *metric;
};

static void begin_gauge(struct exposition *page, const char *metric, const char *help)
{
    page->metric = metric;
    ls_print(page->out, "# HELP leakscan_%s %s\n# TYPE leakscan_%s gauge\n", metric, help, metric);
}

/* `labels` is empty, or begins with a comma. */
static void write_sample(const struct exposition *page, const char *labels, int64_t value)
{
    ls_print(page->out, "leakscan_%s{pid=\"%lld\"%s} %lld\n", page->metric,
             (long long)page->growth->request->report->pid, labels, (long long)value);
}

static void write_gauge(struct exposition *page, const char *metric, const char *help,
                        int64_t value)
{
    begin_gauge(page, metric, help);
    write_sample(page, "", value);
}

/* The cause is printable, so it has no line feed to escape. */
static const char *labels_of(struct ls_arena *arena, size_t kind, const char *cause)
{
    const char *labels = ls_arena_format(arena, ",kind=\"%s\"", ls_resident_kinds[kind]);
    if (!cause)
        return labels;
    cause = ls_without(arena, ls_without(arena, cause, '\\', "\\\\"), '"', "\\\"");
    return ls_arena_format(arena, "%s,cause=\"%s\"", labels, cause);
}

static void write_kinds(struct exposition *page, const char *metric, const char *help,
                        size_t member)
{
    begin_gauge(page, metric, help);
    for (size_t kind = 0; kind < LS_RESIDENT_KIND_COUNT; kind++)
        write_sample(
            page, labels_of(page->growth->request->arena, kind, NULL),
            *(const int64_t *)((const char *)&page->growth->residency.kinds[kind] + member));
}

/* Stacks that differ only beyond their labels are one series, since none may appear twice. */
static void write_causes(struct exposition *page, size_t top)
{
    const struct ls_growth *growth = page->growth;
    struct ls_arena *arena = growth->request->arena;
    const char **labels = LS_MUST_NEW(arena, const char *, growth->residency.rows.count);
    struct ls_ranked *series = LS_MUST_NEW(arena, struct ls_ranked, growth->residency.rows.count);
    struct ls_map known = {0};
    LS_FOR_EACH (row, &growth->residency.rows) {
        const char *text =
            labels_of(arena, row->kind, ls_resident_cause(&growth->places, row, LS_GROWTH_PLACES));
        uint32_t at = ls_must_intern(&known, arena, ls_key_text(0, text), known.count);
        labels[at] = text;
        series[at].index = at;
        series[at].cost.value += row->bytes;
        series[at].cost.present = true;
    }
    size_t count = ls_min(ls_rank(series, known.count), top);
    begin_gauge(page, "cause_resident_bytes", "Resident memory of the largest causes.");
    for (size_t i = 0; i < count; i++)
        write_sample(page, labels[series[i].index], series[i].cost.value);
}

void ls_write_growth_prometheus(const struct ls_growth *growth, size_t top)
{
    const struct ls_report *report = growth->request->report;
    struct exposition page = {growth, growth->request->out, NULL};
    write_gauge(&page, "check_timestamp_seconds", "When the check was made.", report->unix_time);
    write_gauge(&page, "check_complete", "1 if the check saw everything.", !report->problems.count);
    write_gauge(&page, "processes", "Processes that were checked.", report->processes);
    write_gauge(&page, "live_bytes", "Bytes in blocks not yet freed.", growth->live.bytes);
    write_gauge(&page, "live_blocks", "Blocks not yet freed.", growth->live.blocks);
    write_gauge(&page, "leaked_bytes", "Bytes in leaked blocks.", growth->leaked.bytes);
    write_gauge(&page, "leaked_blocks", "Leaked blocks.", growth->leaked.blocks);
    if (!report->resident.count)
        return;
    write_gauge(&page, "trimmable_bytes", "What malloc_trim would give back.",
                growth->residency.total.trimmable);
    write_kinds(&page, "resident_bytes",
                "Resident memory. The kinds add up to the kernel's figure.",
                offsetof(struct ls_resident_row, bytes));
    write_kinds(&page, "shared_bytes", "Resident memory that other processes have too.",
                offsetof(struct ls_resident_row, shared));
    write_kinds(&page, "swapped_bytes", "Memory in swap.",
                offsetof(struct ls_resident_row, swapped));
    write_causes(&page, top);
}
