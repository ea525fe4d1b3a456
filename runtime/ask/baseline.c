#include "runtime/ask/baseline.h"

#include "runtime/ask/ask.h"
#include "scanner/match/known_leaks.h"
#include "scanner/protocol/wire.h"

ls_error ls_baseline_apply(struct ls_report *report, const char *path,
                           const struct ls_command *command, struct ls_arena *arena,
                           struct ls_baseline_outcome *outcome)
{
    *outcome = (struct ls_baseline_outcome){0};
    struct ls_report baseline;
    ls_error error =
        ls_ask_command(command, LS_WIRE_BASELINE_SUBCOMMAND, path, NULL, arena, &baseline);
    if (error)
        return error;
    return ls_subtract_known_leaks(report, &baseline, arena, outcome) ? NULL : "out of memory";
}
