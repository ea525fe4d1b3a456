/* `leakscan check`: one check of a running process. */
#include <string.h>

#include "command/base/console.h"
#include "command/base/destination.h"
#include "command/base/paths.h"
#include "command/cli/show.h"
#include "command/cli/subcommands.h"
#include "command/live/tree.h"
#include "command/symbols/symbolize.h"
#include "command/symbols/variables.h"

/* A snapshot that cannot be saved does not keep the report from being shown. */
static ls_error present(struct ls_show *show, struct ls_report *report, const char *save_path)
{
    struct ls_arena *arena = show->request.arena;
    ls_symbolize_report(report, show->debug_folders, arena);
    ls_error unsaved = save_path ? ls_save_snapshot(save_path, report, arena) : NULL;
    if (save_path && !strcmp(save_path, "-") && !ls_flag_value(show->arguments, "output"))
        return unsaved;
    ls_name_variables(report, show->debug_folders, arena);
    ls_error unshown = ls_show_require_figures(show, "the process", report);
    if (!unshown)
        unshown = ls_show_write(show, report);
    return unsaved ? unsaved : unshown;
}

static int run(const struct ls_arguments *arguments)
{
    const char *save_path = ls_flag_value(arguments, "save");
    const char *output = ls_flag_value(arguments, "output");
    if (ls_would_replace(save_path, output, arguments->arena))
        return ls_fail("-o %s would overwrite the snapshot", output);
    struct ls_target target;
    struct ls_show show;
    /* A check uses up what --new would show, so bad files are found out first. */
    ls_error error = ls_target_choose(&target, arguments);
    if (error || (error = ls_show_prepare(&show, arguments)) ||
        (error = ls_destination_try(save_path, arguments->arena)) ||
        (error = ls_destination_try(output, arguments->arena)))
        return ls_fail("%s", error);
    struct ls_report report;
    error = (ls_flag_value(arguments, "tree") ? ls_tree_ask : ls_target_ask)(
        &target, ls_flag_value(arguments, "new") ? LS_LIVE_ASK_NEW : LS_LIVE_ASK_ALL, &report,
        arguments->arena);
    if (error)
        return ls_status_after(error, LS_STATUS_INCOMPLETE);
    int verdict = ls_status_of(&report);
    error = present(&show, &report, save_path);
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
