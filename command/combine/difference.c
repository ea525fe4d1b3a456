#include "command/combine/difference.h"

#include "command/combine/sum.h"
#include "command/match/identity.h"
#include "command/match/rebuilds.h"

/* An optimiser copies calls, and two runs may go through different copies. The reader would see
 * one stack twice, as grown and as shrunk. Stacks that are already paired stay together. */
static void join_copies(struct ls_keyed_report later, struct ls_keyed_report earlier,
                        struct ls_arena *arena)
{
    const struct ls_keyed_report sides[] = {later, earlier};
    struct ls_map index_by_key = {0};
    LS_VECTOR(uint64_t) joined = {0};
    for (const struct ls_keyed_report *side = sides; side < sides + LS_COUNT_OF(sides); side++) {
        const uint64_t *by_lines = ls_stack_line_keys(side->report, arena);
        for (size_t at = 0; by_lines && at < side->report->stacks.count; at++) {
            uint64_t *key = &side->stack_keys[at];
            uint32_t index = ls_map_get(&index_by_key, *key);
            if (index >= joined.count) {
                index = (uint32_t)joined.count;
                if (!LS_PUSH(arena, &joined, by_lines[at]))
                    return;
                ls_map_put(&index_by_key, arena, *key, index);
            }
            *key = joined.items[index];
        }
    }
}

ls_error ls_subtract_reports(struct ls_named_report before, struct ls_named_report after,
                             struct ls_report *difference, struct ls_arena *arena)
{
    struct ls_arena scratch = {0};
    struct ls_keyed_report earlier = {before.report, ls_stack_keys(before.report, &scratch)};
    struct ls_keyed_report later = {after.report, ls_stack_keys(after.report, &scratch)};
    if (earlier.stack_keys && later.stack_keys) {
        ls_match_rebuilt_stacks(earlier, later, &scratch);
        join_copies(later, earlier, &scratch);
    }

    struct ls_sum sum = {.arena = arena};
    const struct ls_term terms[] = {{after.report, after.name, later.stack_keys, false},
                                    {before.report, before.name, earlier.stack_keys, true}};
    ls_error error = NULL;
    for (size_t at = 0; !error && at < LS_COUNT_OF(terms); at++)
        error = ls_sum_add(&sum, &terms[at], &scratch);
    if (!error)
        error = ls_sum_finish(&sum);
    ls_arena_release(&scratch);
    *difference = sum.report;
    return error;
}
