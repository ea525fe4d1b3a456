/* `leakscan diff`: shows what changed between two snapshots. */
#include "command/base/console.h"
#include "command/cli/show.h"
#include "command/cli/subcommands.h"
#include "command/combine/difference.h"

static int run(const struct ls_arguments *arguments)
{
    const char *const *paths = arguments->operands.items;
    struct ls_show show;
    struct ls_report before, after, difference;
    ls_error error = ls_show_prepare(&show, arguments);
    show.request.compared = arguments->operands;
    if (!error)
        error = ls_show_load(&show, paths[0], &before);
    if (!error)
        error = ls_show_load(&show, paths[1], &after);
    if (!error)
        error = ls_subtract_reports((struct ls_named_report){paths[0], &before},
                                    (struct ls_named_report){paths[1], &after}, &difference,
                                    arguments->arena);
    return ls_status_after(error ? error : ls_show_write(&show, &difference), LS_STATUS_USAGE);
}

const struct ls_subcommand ls_diff_subcommand = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "Show what changed between two snapshots: NEW minus OLD.",
    .flags = ls_show_flags,
    .min_operands = 2,
    .max_operands = 2,
    .downloads_names = true,
    .more_help = ls_show_more_help,
    .run = run,
};
