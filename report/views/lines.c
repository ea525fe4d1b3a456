/* The lines view: the figures of each source line that calls the allocator. */
#include "report/views/cost.h"
#include "report/views/places.h"
#include "report/views/table.h"
#include "report/views/views.h"

/* Beside what a line keeps, a profile knows how much it allocated to begin with. */
static bool shows_calls(const struct ls_request *request)
{
    return request->report->profiled &&
           !(request->metric->totals & (1U << LS_ALLOCATED | 1U << LS_FREED));
}

const char *ls_write_lines(const struct ls_request *request)
{
    struct ls_scale scale = ls_scale_of(request);
    if (!ls_write_metric_title(&scale, "by source line"))
        return NULL;

    struct ls_places places = ls_places_of(request->report, request->arena);
    size_t count = places.places.count;
    struct ls_ranked *lines = LS_MUST_NEW(request->arena, struct ls_ranked, count);
    struct ls_amount *allocated = LS_MUST_NEW(request->arena, struct ls_amount, count);
    LS_FOR_EACH (stack, &request->report->stacks) {
        uint32_t place = ls_stack_line(&places, stack);
        lines[place].index = place;
        ls_cost_add(&lines[place].cost, ls_stack_cost(request->metric, stack));
        ls_amount_add(&allocated[place], stack->totals[LS_ALLOCATED]);
    }
    /* Where a line's stacks cancel out, the line itself has not changed. */
    for (size_t i = 0; i < count; i++)
        lines[i].cost = ls_cost_of(request->metric, lines[i].cost.amount);
    count = ls_rank(lines, count);

    struct ls_table table = {request, .headings = {"BYTES", "BLOCKS", "SHARE", "LINE"}};
    if (shows_calls(request))
        table = (struct ls_table){
            request, .headings = {"BYTES", "BLOCKS", "SHARE", "ALLOCATED", "CALLS", "LINE"}};
    for (const struct ls_ranked *line = lines; line < lines + count; line++) {
        if (ls_scale_hides(&scale, line->cost))
            continue;
        ls_table_number(&table, line->cost.amount.bytes);
        ls_table_number(&table, line->cost.amount.blocks);
        ls_table_text(&table, ls_share(&scale, line->cost.value).text);
        if (shows_calls(request)) {
            ls_table_number(&table, allocated[line->index].bytes);
            ls_table_number(&table, allocated[line->index].blocks);
        }
        ls_table_text(&table, places.places.items[line->index].label);
    }
    ls_table_write(&table);
    ls_scale_write_hidden(&scale, "line(s)");
    return NULL;
}
