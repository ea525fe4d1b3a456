/* The first and last steps of the subcommands that check a process once, and take --save. */
#ifndef LS_COMMAND_CLI_CHECKING_H
#define LS_COMMAND_CLI_CHECKING_H

#include "command/cli/show.h"

/* A check cannot be made twice, so bad files are found out first. */
ls_error ls_show_prepare_with_snapshot(struct ls_show *show, const struct ls_arguments *arguments);

/* A snapshot that cannot be saved does not keep the report from being shown. */
ls_error ls_show_save_and_write(struct ls_show *show, struct ls_report *report);

#endif
