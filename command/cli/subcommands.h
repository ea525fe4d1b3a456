/* Every subcommand, in the order of --help. ROW(name) stands for ls_name_subcommand, which the
 * subcommand's own file defines. */
#ifndef LS_COMMAND_CLI_SUBCOMMANDS_H
#define LS_COMMAND_CLI_SUBCOMMANDS_H

#include "command/base/arguments.h"

// clang-format off
#define LS_SUBCOMMANDS(ROW) \
    ROW(run) \
    ROW(suite) \
    ROW(explain) \
    ROW(inspect) \
    ROW(attach) \
    ROW(detach) \
    ROW(check) \
    ROW(watch) \
    ROW(sample) \
    ROW(report) \
    ROW(diff) \
    ROW(merge) \
    ROW(sections) \
    ROW(allocators) \
    ROW(internal_name) \
    ROW(internal_namer) \
    ROW(internal_baseline) \
    /* The end of the list. */
// clang-format on

#define LS_DECLARE_SUBCOMMAND(name) extern const struct ls_subcommand ls_##name##_subcommand;
LS_SUBCOMMANDS(LS_DECLARE_SUBCOMMAND)

#endif
