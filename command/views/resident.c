/* The resident view: all that the kernel counts as resident, by kind and by cause. */
#include "command/analysis/resident.h"

#include "command/analysis/columns.h"
#include "command/analysis/cost.h"
#include "command/views/views.h"
#include "scanner/model/snapshot_schema.h"
#include "scanner/writers/stack_text.h"

enum {
    PLACES_PER_ROW = 3,
    MOST_ROWS = 25, /* Unless there is a threshold. */
    MOST_STACKS = 3,
    LEAST_PERCENT_FOR_STACK = 10,
};

static void write_totals(const struct ls_request *request, const struct ls_resident_row *total)
{
    const struct ls_report *report = request->report;
    struct ls_output *out = request->out;
    bool filtered = request->functions.count || request->modules.count;
    ls_print(out, "Total%s: %s byte(s) resident, of which %s shared; %s in swap\n",
             filtered ? " after filtering" : "", ls_number(report, total->bytes).text,
             ls_number(report, total->shared).text, ls_number(report, total->swapped).text);
    if (report->is_tree)
        ls_write_text(out, "A shared page is divided among the processes that have it.\n");
    else if (total->proportional != total->bytes)
        ls_print(out, "With shared pages divided among their processes: %s byte(s)\n",
                 ls_number(report, total->proportional).text);
    if (total->trimmable)
        ls_print(out, "malloc_trim(0) would give back about %s byte(s)\n",
                 ls_number(report, total->trimmable).text);
    if (report->resident_estimated)
        ls_write_text(out, "The kernel would not say which pages are resident, so the split of "
                           "the total is an estimate.\n");
}

static void add_figures(struct ls_columns *table, const struct ls_resident_row *row)
{
    ls_columns_number(table, row->bytes);
    ls_columns_number(table, row->shared);
    ls_columns_number(table, row->swapped);
}

static void write_kinds(const struct ls_request *request, const struct ls_residency *residency)
{
    struct ls_columns table = {
        request, "By kind", {"RESIDENT", "SHARED", "SWAPPED", "KIND"}, .bar = "RESIDENT"};
    for (size_t kind = 0; kind < LS_RESIDENT_KIND_COUNT; kind++) {
        add_figures(&table, &residency->kinds[kind]);
        ls_columns_text(&table, ls_resident_kinds[kind]);
    }
    ls_columns_write(&table);
}

/* In a difference, what shrank most matters too, so the rows left out are those nearest to zero. */
static void write_causes(const struct ls_request *request, const struct ls_residency *residency)
{
    const struct ls_resident_row *rows = residency->rows.items;
    size_t count = residency->rows.count, grown = 0, shrunk = 0;
    while (grown + shrunk < (request->threshold > 0 ? count : ls_min(count, MOST_ROWS))) {
        const struct ls_resident_row *last = &rows[count - 1 - shrunk];
        if (rows[grown].bytes + rows[grown].swapped >= -(last->bytes + last->swapped))
            grown++;
        else
            shrunk++;
    }
    struct ls_places places = ls_places_of(request->report, request->arena);
    struct ls_columns table = {
        request, "By cause",
        .headings = {"RESIDENT", "SHARED", "SWAPPED", "COUNT", "KIND", "CAUSE"}};
    int64_t rest = 0;
    for (size_t i = 0; i < count; i++) {
        if (i >= grown && i < count - shrunk) {
            rest += rows[i].bytes;
            continue;
        }
        add_figures(&table, &rows[i]);
        ls_columns_number(&table, rows[i].count);
        ls_columns_text(&table, ls_resident_kinds[rows[i].kind]);
        ls_columns_text(&table, ls_resident_cause(&places, &rows[i], PLACES_PER_ROW));
    }
    ls_columns_write(&table);
    if (grown + shrunk < count)
        ls_print(request->out,
                 "  %zu smaller row(s) have %s byte(s); see --threshold, or --format json.\n",
                 count - grown - shrunk, ls_number(request->report, rest).text);
}

static void write_largest_stacks(const struct ls_request *request,
                                 const struct ls_residency *residency)
{
    const struct ls_report *report = request->report;
    int64_t least = (int64_t)ls_magnitude(residency->total.bytes) / 100 * LEAST_PERCENT_FOR_STACK;
    struct ls_text_style style = ls_request_style(request);
    size_t written = 0;
    LS_FOR_EACH (row, &residency->rows) {
        if (row->stack == LS_NONE || row->bytes <= least ||
            ls_stack_is_kind(report, &report->stacks.items[row->stack]) || written++ >= MOST_STACKS)
            continue;
        ls_print(request->out, "\n%s byte(s) of %s, because of:\n",
                 ls_number(report, row->bytes).text, ls_resident_kinds[row->kind]);
        ls_write_stack(request->out, report, &report->stacks.items[row->stack], &style);
    }
}

ls_error ls_resident_refusal(const struct ls_request *request)
{
    if (request->report->resident.count)
        return NULL;
    return "there are no resident figures: an incomplete check, a core file, macOS and leakscan's "
           "first release give none; try --view regions";
}

ls_error ls_write_resident(const struct ls_request *request)
{
    struct ls_residency residency = ls_residency_of(request);
    ls_write_title(request, "Resident memory");
    write_totals(request, &residency.total);
    write_kinds(request, &residency);
    write_causes(request, &residency);
    write_largest_stacks(request, &residency);
    return NULL;
}
