/* The holders view: live memory by the root that keeps it, and leaks by the block that was lost. */
#include <inttypes.h>

#include "command/analysis/holdings.h"
#include "command/views/views.h"

enum { PLACES_PER_SITE = 3, DEEPEST_INDENT = 24 };

struct view {
    const struct ls_request *request;
    struct ls_places places;
    struct ls_holdings holdings;
    struct ls_scale scale;
};

static void write_site(const struct view *view, uint32_t stack, size_t most_places)
{
    ls_write_text(view->request->out, ls_stack_label(&view->places, stack, most_places));
}

static void write_step(const struct view *view, const struct ls_chain_step *step)
{
    const struct ls_report *report = view->request->report;
    struct ls_output *out = view->request->out;
    const struct ls_holder *holder = step->holder;
    struct ls_amount amount = holder->alone;
    ls_amount_add(&amount, holder->shared);

    ls_print(out, "  %*s", (int)ls_min(step->depth, DEEPEST_INDENT) * 2, "");
    if (step->depth > DEEPEST_INDENT)
        ls_print(out, "(step %u) ", step->depth + 1);
    if (!ls_amount_present(amount) && !ls_amount_present(holder->shared))
        ls_write_text(out, "-> through blocks");
    else
        ls_print(out, "-> %s", ls_amount_text(report, amount).text);
    if (holder->linked)
        ls_write_text(out, ", linked,");
    if (ls_amount_present(holder->shared))
        ls_print(out, " (%s byte(s) shared)", ls_number(report, holder->shared.bytes).text);
    ls_write_text(out, " from ");
    write_site(view, holder->stack, PLACES_PER_SITE);
    ls_write_text(out, "\n");
}

static void write_root_head(const struct view *view, const struct ls_holding *holding)
{
    const struct ls_request *request = view->request;
    ls_print(request->out, "\n%s%s%s\n", request->color ? "\033[1m" : "", holding->title,
             request->color ? "\033[0m" : "");
    if (ls_amount_present(holding->alone))
        ls_print(request->out, "  %s would be freed without it\n",
                 ls_amount_text(request->report, holding->alone).text);
    if (ls_amount_present(holding->shared))
        ls_print(request->out, "  %s shared with other roots, counted here only\n",
                 ls_amount_text(request->report, holding->shared).text);
    if (*holding->sharer)
        ls_print(request->out, "  also held by %s\n", holding->sharer);
}

static void write_leak_head(const struct view *view, const struct ls_holding *holding)
{
    const struct ls_root *root = holding->root;
    struct ls_output *out = view->request->out;
    ls_print(out, "\nleak of %s", ls_amount_text(view->request->report, holding->cost.amount).text);
    if (root->stack != LS_NONE) {
        ls_write_text(out, ", headed by ");
        write_site(view, root->stack, 1);
    }
    ls_write_text(out, "\n");
    if (!root->cycle_length)
        return;
    ls_print(out, "  a cycle of %" PRIu64 " block(s): ", root->cycle_blocks);
    for (uint32_t i = 0; i < root->cycle_length; i++) {
        write_site(view, root->cycle[i], 1);
        ls_write_text(out, " -> ");
    }
    ls_write_text(out, "back to the first\n");
}

static void write_part(struct view *view, bool leaks)
{
    const struct ls_report *report = view->request->report;
    struct ls_amount all = {0}, shared = {0};
    LS_FOR_EACH (holding, &view->holdings) {
        if ((holding->root->kind == LS_ROOT_LEAK) == leaks) {
            ls_amount_add(&all, holding->cost.amount);
            ls_amount_add(&shared, holding->shared);
        }
    }
    ls_print(view->request->out, "\n%s: %s", leaks ? "Leaked" : "Reachable",
             ls_amount_text(report, all).text);
    if (ls_amount_present(shared))
        ls_print(view->request->out, ", of which %s shared", ls_amount_text(report, shared).text);
    ls_write_text(view->request->out, "\n");

    LS_FOR_EACH (holding, &view->holdings) {
        if ((holding->root->kind == LS_ROOT_LEAK) != leaks ||
            !ls_holding_prune(holding, &view->scale))
            continue;
        (leaks ? write_leak_head : write_root_head)(view, holding);
        LS_FOR_EACH (step, &holding->steps)
            write_step(view, step);
    }
    ls_scale_write_hidden(&view->scale, "chain(s)");
}

/* Memory that grows there would otherwise show nowhere in this view. */
static void write_unheld(const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    struct ls_amount rest = ls_report_total(report, LS_LIVE);
    LS_FOR_EACH (holder, &report->holders) {
        rest.bytes -= holder->alone.bytes + holder->shared.bytes;
        rest.blocks -= holder->alone.blocks + holder->shared.blocks;
    }
    if (ls_amount_present(rest))
        ls_print(request->out,
                 "\nNot listed: %s, which are excused or earlier leaks, or the loader's; "
                 "--view sites has them\n",
                 ls_amount_text(report, rest).text);
}

const char *ls_holders_refusal(const struct ls_request *request)
{
    if (!request->metric->needs_profile)
        return NULL;
    return "only live memory has holders: use --metric live-bytes, live-blocks or leaked-bytes";
}

const char *ls_write_holders(const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    struct view view = {.request = request};
    view.places = ls_places_of(report, request->arena);
    view.holdings = ls_holdings_of(&view.places, request->metric);
    view.scale = ls_holdings_choose(&view.holdings, request);

    ls_write_title(request,
                   report->is_difference ? "What grew and who holds it" : "Who holds the memory");
    if (!report->holders.count && !report->is_difference &&
        ls_amount_present(ls_report_total(report, LS_LIVE))) {
        ls_write_text(request->out, "No holders were recorded.\n");
        return NULL;
    }
    bool all_live = request->metric->totals & 1U << LS_LIVE;
    if (all_live)
        write_part(&view, false);
    write_part(&view, true);
    if (all_live)
        write_unheld(request);
    return NULL;
}
