#include "command/analysis/cost.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "command/analysis/places.h"
#include "command/base/console.h"

struct ls_cost ls_cost_of(const struct ls_metric *metric, struct ls_amount amount)
{
    int64_t value = metric->counts_blocks ? amount.blocks : amount.bytes;
    return (struct ls_cost){amount, value, ls_magnitude(value), ls_amount_present(amount)};
}

struct ls_cost ls_stack_cost(const struct ls_metric *metric, const struct ls_stack *stack)
{
    return ls_cost_of(metric, ls_metric_amount(metric, stack));
}

void ls_cost_add(struct ls_cost *sum, struct ls_cost more)
{
    ls_amount_add(&sum->amount, more.amount);
    sum->value += more.value;
    sum->weight += more.weight;
    sum->present |= more.present;
}

static int compare_ranked(const void *left, const void *right)
{
    const struct ls_ranked *a = left, *b = right;
    if (a->cost.value != b->cost.value)
        return a->cost.value > b->cost.value ? -1 : 1;
    return ls_order(a->index, b->index);
}

size_t ls_rank(struct ls_ranked *items, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (items[i].cost.present)
            items[kept++] = items[i];
    if (kept > 1)
        qsort(items, kept, sizeof *items, compare_ranked);
    return kept;
}

struct ls_scale ls_scale_of(const struct ls_request *request)
{
    struct ls_scale scale = {.request = request};
    LS_FOR_EACH (stack, &request->report->stacks)
        ls_cost_add(&scale.total, ls_stack_cost(request->metric, stack));
    return scale;
}

uint64_t ls_scale_least_weight(const struct ls_scale *scale)
{
    /* In whole millionths of a percent, so that a share exactly at the threshold is shown. */
    const uint64_t whole = 100000000;
    uint64_t part = (uint64_t)(scale->request->threshold * 1e6 + 1e-3);
    uint64_t total = scale->total.weight;
    return total / whole * part + (total % whole * part + whole - 1) / whole;
}

bool ls_scale_hides(struct ls_scale *scale, struct ls_cost cost)
{
    if (cost.weight >= ls_scale_least_weight(scale))
        return false;
    ls_cost_add(&scale->hidden, cost);
    scale->hidden_count++;
    return true;
}

void ls_scale_write_hidden(struct ls_scale *scale, const char *things)
{
    if (scale->hidden_count)
        ls_print(scale->request->out, "\nBelow the threshold: %s from %zu %s.\n",
                 ls_amount_text(scale->request->report, scale->hidden.amount).text,
                 scale->hidden_count, things);
    scale->hidden = (struct ls_cost){0};
    scale->hidden_count = 0;
}

struct ls_figure ls_share(const struct ls_scale *scale, int64_t value)
{
    struct ls_figure figure;
    double share = scale->total.weight ? 100.0 * (double)value / (double)scale->total.weight : 0;
    snprintf(figure.text, sizeof figure.text, "%.2f%%", share);
    return figure;
}

struct ls_figure ls_number(const struct ls_report *report, int64_t value)
{
    struct ls_figure figure;
    ls_format(figure.text, sizeof figure.text, "%s%" PRId64,
              report->is_difference && value > 0 ? "+" : "", value);
    return figure;
}

struct ls_figure ls_amount_text(const struct ls_report *report, struct ls_amount amount)
{
    struct ls_figure figure;
    ls_format(figure.text, sizeof figure.text, "%s byte(s) in %s block(s)",
              ls_number(report, amount.bytes).text, ls_number(report, amount.blocks).text);
    return figure;
}

void ls_write_title(const struct ls_request *request, const char *title)
{
    const struct ls_report *report = request->report;
    struct ls_output *out = request->out;
    ls_print(out, "%s%s%s", request->color ? "\033[1m" : "", title,
             request->color ? "\033[0m" : "");
    if (*report->program)
        ls_print(out, " in %s", ls_printable(request->arena, report->program));
    if (report->is_difference)
        ls_write_text(out, " (new minus old)");
    else if (report->processes > 1)
        ls_print(out, " (%" PRId64 " %s together)", report->processes,
                 report->is_tree ? "processes" : "snapshots");
    ls_write_text(out, "\n");
    LS_FOR_EACH (problem, &report->problems)
        ls_print(out, "The check was incomplete: %s\n", ls_printable(request->arena, *problem));
}

bool ls_write_metric_title(const struct ls_scale *scale, const char *grouping)
{
    const struct ls_request *request = scale->request;
    ls_write_title(request,
                   ls_arena_format(request->arena, "%s %s", request->metric->name, grouping));
    ls_print(request->out, "Total: %s\n",
             ls_amount_text(request->report, scale->total.amount).text);
    if (request->metric->totals >> LS_PEAK & 1)
        ls_write_peak_slack(request);
    return scale->total.present;
}

void ls_write_peak_slack(const struct ls_request *request)
{
    if (request->report->peak_slack)
        ls_print(request->out, "The peak is within %lld byte(s) of the true one (exact_peak=0).\n",
                 (long long)request->report->peak_slack);
}

void ls_warn_of_problems(const struct ls_report *report)
{
    LS_FOR_EACH (problem, &report->problems)
        ls_say("the check was incomplete: %s", *problem);
}
