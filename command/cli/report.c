/* `leakscan report`: shows one snapshot. */
#include "command/base/console.h"
#include "command/cli/show.h"
#include "command/cli/subcommands.h"

static int run(const struct ls_arguments *arguments)
{
    struct ls_show show;
    struct ls_report report;
    ls_error error = ls_show_prepare(&show, arguments);
    if (!error)
        error = ls_show_load(&show, arguments->operands.items[0], &report);
    return ls_status_after(error ? error : ls_show_write(&show, &report), LS_STATUS_USAGE);
}

const struct ls_subcommand ls_report_subcommand = {
    .name = "report",
    .operands = "SNAPSHOT",
    .summary = "Show a snapshot, or export it for another tool.",
    .flags = ls_show_flags,
    .min_operands = 1,
    .max_operands = 1,
    .downloads_names = true,
    .more_help = ls_show_more_help,
    .run = run,
};
