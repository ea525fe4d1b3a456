#include "command/analysis/ranking.h"

struct ls_ranking ls_rank_stacks(const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    struct ls_ranked *sites = LS_MUST_NEW(request->arena, struct ls_ranked, report->stacks.count);
    for (uint32_t i = 0; i < report->stacks.count; i++)
        sites[i] = (struct ls_ranked){ls_stack_cost(request->metric, &report->stacks.items[i]), i};
    return (struct ls_ranking){sites, ls_rank(sites, report->stacks.count)};
}

struct ls_ranking ls_rank_lines(const struct ls_request *request, const struct ls_places *places)
{
    size_t count = places->places.count;
    struct ls_ranked *lines = LS_MUST_NEW(request->arena, struct ls_ranked, count);
    LS_FOR_EACH (stack, &request->report->stacks) {
        uint32_t place = ls_stack_line(places, stack);
        lines[place].index = place;
        ls_cost_add(&lines[place].cost, ls_stack_cost(request->metric, stack));
    }
    /* Where a line's stacks cancel out, the line itself has not changed. */
    for (size_t i = 0; i < count; i++)
        lines[i].cost = ls_cost_of(request->metric, lines[i].cost.amount);
    return (struct ls_ranking){lines, ls_rank(lines, count)};
}
