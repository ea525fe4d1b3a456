#include "report/combine/difference.h"

#include "report/combine/identity.h"
#include "report/combine/rebuilds.h"
#include "report/combine/sum.h"

const char *ls_subtract_reports(struct ls_named_report before, struct ls_named_report after,
                                struct ls_report *difference, struct ls_arena *arena)
{
    struct ls_arena scratch = {0};
    struct ls_keyed_report earlier = {before.report, ls_stack_keys(before.report, &scratch)};
    struct ls_keyed_report later = {after.report, ls_stack_keys(after.report, &scratch)};
    if (earlier.stack_keys && later.stack_keys)
        ls_match_rebuilt_stacks(earlier, later, &scratch);

    struct ls_sum sum = {.arena = arena};
    const struct ls_term terms[] = {{after.report, after.name, later.stack_keys, false},
                                    {before.report, before.name, earlier.stack_keys, true}};
    const char *error = NULL;
    for (size_t at = 0; !error && at < LS_COUNT_OF(terms); at++)
        error = ls_sum_add(&sum, &terms[at], &scratch);
    if (!error)
        error = ls_sum_finish(&sum);
    ls_arena_release(&scratch);
    *difference = sum.report;
    return error;
}
