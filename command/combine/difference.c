#include "command/combine/difference.h"

#include "command/combine/moves.h"
#include "command/combine/sum.h"
#include "command/match/counterparts.h"

ls_error ls_subtract_reports(struct ls_named_report before, struct ls_named_report after,
                             struct ls_report *difference, struct ls_arena *arena)
{
    struct ls_arena scratch = {0};
    struct ls_counterparts keys = ls_find_counterparts(before.report, after.report, &scratch);
    struct ls_sum sum = {.arena = arena};
    const struct ls_term terms[] = {{after.report, after.name, keys.later, false},
                                    {before.report, before.name, keys.earlier, true}};
    ls_error error = NULL;
    for (size_t at = 0; !error && at < LS_COUNT_OF(terms); at++)
        error = ls_sum_add(&sum, &terms[at], &scratch);
    if (!error)
        error = ls_sum_finish(&sum);
    if (!error)
        ls_cancel_moves(&sum.report, &scratch);
    ls_arena_release(&scratch);
    *difference = sum.report;
    return error;
}
