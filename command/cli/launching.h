/* The flags and the last steps that the subcommands which run a program share. A bad file is better
 * found now than after an hour's run. */
#ifndef LS_COMMAND_CLI_LAUNCHING_H
#define LS_COMMAND_CLI_LAUNCHING_H

#include "command/base/arguments.h"
#include "command/launch/launch.h"

// clang-format off
#define LS_BASELINE_FLAG {"baseline", "FILE", "Pass the leaks that this snapshot already has.", 0}
#define LS_SUPPRESSIONS_FLAG {"suppressions", "FILE", "Pass the leaks that this file describes. Repeatable.", 0}
#define LS_PLAIN_MALLOC_FLAG {"plain-malloc", NULL, "Turn off the pools of GLib, Python and others, which hide leaks.", 0}
#define LS_OPTIONS_FLAG {"options", "TEXT", "Add these options to LEAKSCAN_OPTIONS. Repeatable.", 0}
// clang-format on

/* Adds --options to the command's own environment. */
ls_error ls_pass_options(const struct ls_arguments *arguments);

/* The absolute path that a flag was given at most once, or NULL. */
ls_error ls_flag_path(const struct ls_arguments *arguments, const char *name, const char **path);

/* Loads --baseline. `*baseline` is NULL without that flag. */
ls_error ls_flag_baseline(const struct ls_arguments *arguments, const char **path,
                          struct ls_report **baseline);

/* Checks each file of --suppressions, and passes it on. */
ls_error ls_pass_suppressions(struct ls_launch *launch, const struct ls_arguments *arguments);

/* Ends the command by the signal that ended the program. Otherwise gives the program's own status
 * if it failed by itself, and else `verdict`. */
int ls_status_of_run(const struct ls_launch_outcome *outcome, int verdict);

/* On a terminal, says how to have the leaks of this command line explained. */
void ls_suggest_explain(const struct ls_launch *launch);

void ls_explain_run_status(struct ls_output *out);

#endif
