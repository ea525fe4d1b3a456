/* The sites view: every stack in full, with its figures. */
#include "command/analysis/ranking.h"
#include "command/views/views.h"
#include "scanner/writers/estimate_text.h"

static const struct {
    const char *label;
    unsigned totals;
} details[] = {
    {"allocated", 1U << LS_ALLOCATED},     {"released", 1U << LS_RELEASED},
    {"short-lived", 1U << LS_SHORT_LIVED}, {"live", 1U << LS_LIVE},
    {"live at the peak", 1U << LS_PEAK},   {"leaked", 1U << LS_DIRECT | 1U << LS_INDIRECT},
    {"freed here", 1U << LS_FREED},
};

static void write_other_figures(const struct ls_request *request, const struct ls_stack *stack)
{
    for (size_t i = 0; i < LS_COUNT_OF(details); i++) {
        struct ls_metric detail = {.totals = details[i].totals};
        struct ls_amount amount = ls_metric_amount(&detail, stack);
        if (detail.totals != request->metric->totals && ls_amount_present(amount))
            ls_print(request->out, "  %s: %s\n", details[i].label,
                     ls_amount_text(request->report, amount).text);
    }
    ls_write_estimate(request->out, request->report,
                      "with the blocks that were not sampled:", stack->estimated_live);
}

const char *ls_write_sites(const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    struct ls_scale scale = ls_scale_of(request);
    ls_write_metric_title(&scale, "by stack");

    struct ls_ranking sites = ls_rank_stacks(request);
    for (size_t i = 0; i < sites.count && !request->out->error; i++) {
        if (ls_scale_hides(&scale, sites.items[i].cost))
            continue;
        const struct ls_stack *stack = &report->stacks.items[sites.items[i].index];
        ls_print(request->out, "\n%s (%s) from:\n",
                 ls_amount_text(report, sites.items[i].cost.amount).text,
                 ls_share(&scale, sites.items[i].cost.value).text);
        struct ls_text_style style = ls_request_style(request);
        ls_write_stack(request->out, report, stack, &style);
        write_other_figures(request, stack);
    }
    ls_scale_write_hidden(&scale, "site(s)");
    return NULL;
}
