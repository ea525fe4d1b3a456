/* `leakscan check`: one check of a running process. */
#include "command/base/console.h"
#include "command/cli/checking.h"
#include "command/cli/subcommands.h"
#include "command/live/tree.h"
#include "command/symbols/symbolize.h"

static int run(const struct ls_arguments *arguments)
{
    struct ls_target target;
    struct ls_show show;
    ls_error error = ls_target_choose(&target, arguments);
    if (error || (error = ls_show_prepare_with_snapshot(&show, arguments)))
        return ls_fail("%s", error);
    struct ls_report report;
    error = (ls_flag_value(arguments, "tree") ? ls_tree_ask : ls_target_ask)(
        &target, ls_flag_value(arguments, "new") ? LS_LIVE_ASK_NEW : LS_LIVE_ASK_ALL, &report,
        arguments->arena);
    if (error)
        return ls_status_after(error, LS_STATUS_INCOMPLETE);
    int verdict = ls_status_of(&report);
    ls_symbolize_report(&report, show.debug_folders, arguments->arena);
    error = ls_show_save_and_write(&show, &report);
    return error ? ls_fail("%s", error) : verdict;
}

static void more_help(struct ls_output *out)
{
    ls_show_more_help(out);
    ls_explain_live_status(out);
}

static const struct ls_flag flags[] = {
    {"new", NULL, "Show only the leaks that no earlier check found.", 0},
    {"save", "FILE", "Also write a snapshot.", 0},
    LS_TREE_FLAG,
    LS_TIMEOUT_FLAG,
    LS_SHOW_FLAGS,
    {0},
};

const struct ls_subcommand ls_check_subcommand = {
    .name = "check",
    .operands = "PID",
    .summary = "Check a running process that was started with --listen.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = 1,
    .more_help = more_help,
    .run = run,
};
