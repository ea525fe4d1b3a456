/* The lines view: the figures of each source line that calls the allocator. */
#include "command/analysis/columns.h"
#include "command/analysis/ranking.h"
#include "command/views/views.h"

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
    struct ls_ranking lines = ls_rank_lines(request, &places);
    struct ls_amount *allocated =
        LS_MUST_NEW(request->arena, struct ls_amount, places.places.count);
    LS_FOR_EACH (stack, &request->report->stacks)
        ls_amount_add(&allocated[ls_stack_line(&places, stack)], stack->totals[LS_ALLOCATED]);

    struct ls_columns table = {request, .headings = {"BYTES", "BLOCKS", "SHARE", "LINE"}};
    if (shows_calls(request))
        table = (struct ls_columns){
            request, .headings = {"BYTES", "BLOCKS", "SHARE", "ALLOCATED", "CALLS", "LINE"}};
    LS_FOR_EACH (line, &lines) {
        if (ls_scale_hides(&scale, line->cost))
            continue;
        ls_columns_number(&table, line->cost.amount.bytes);
        ls_columns_number(&table, line->cost.amount.blocks);
        ls_columns_text(&table, ls_share(&scale, line->cost.value).text);
        if (shows_calls(request)) {
            ls_columns_number(&table, allocated[line->index].bytes);
            ls_columns_number(&table, allocated[line->index].blocks);
        }
        ls_columns_text(&table, places.places.items[line->index].label);
    }
    ls_columns_write(&table);
    ls_scale_write_hidden(&scale, "line(s)");
    return NULL;
}
