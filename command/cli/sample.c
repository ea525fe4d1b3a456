/* leakscan sample: changes how much a running process records. */
#include <stdlib.h>

#include "command/base/console.h"
#include "command/cli/subcommands.h"
#include "command/live/target.h"

static int run(const struct ls_arguments *arguments)
{
    struct ls_target target;
    ls_error error = ls_target_choose(&target, arguments);
    const char *text = arguments->operands.items[1];
    char *end;
    long long bytes = strtoll(text, &end, 10);
    if (!error && (end == text || *end || bytes < 0 || bytes > LS_LARGEST_RATE))
        error = ls_arena_format(arguments->arena, "'%s' is not a number of bytes from 0 to %d",
                                text, LS_LARGEST_RATE);
    if (error)
        return ls_fail("%s", error);
    return ls_status_after(ls_target_set_rate(&target, (uint32_t)bytes, arguments->arena),
                           LS_STATUS_INCOMPLETE);
}

static const struct ls_flag flags[] = {LS_TIMEOUT_FLAG, {0}};

const struct ls_subcommand ls_sample_subcommand = {
    .name = "sample",
    .operands = "PID BYTES",
    .summary = "Have a listening process record one stack in BYTES; 0 is all.",
    .flags = flags,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
