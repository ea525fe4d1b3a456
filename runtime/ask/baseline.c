#include "runtime/ask/baseline.h"

#include <string.h>

#include "runtime/ask/ask.h"
#include "scanner/protocol/wire.h"

ls_error ls_baseline_apply(struct ls_report *report, const char *path,
                           const struct ls_command *command, struct ls_arena *arena,
                           struct ls_baseline_outcome *outcome)
{
    *outcome = (struct ls_baseline_outcome){0};
    struct ls_bytes message;
    struct ls_wire_excuses excuses;
    ls_error error =
        ls_ask_command(command, LS_WIRE_BASELINE_SUBCOMMAND, path, report, arena, &message);
    if (error || (error = ls_wire_read_excuses(message, arena, &excuses)))
        return error;
    if (excuses.totals.count != report->stacks.count * LS_TOTAL_COUNT)
        return "the leakscan command answered another question";
    for (size_t at = 0; at < report->stacks.count; at++)
        memcpy(report->stacks.items[at].totals, &excuses.totals.items[at * LS_TOTAL_COUNT],
               sizeof report->stacks.items[at].totals);
    *outcome = excuses.outcome;
    return NULL;
}
