/* The options that `leakscan report` and `leakscan diff` share, and showing a report by them. */
#ifndef LS_COMMAND_CLI_SHOW_H
#define LS_COMMAND_CLI_SHOW_H

#include "command/analysis/request.h"
#include "command/base/arguments.h"

#define LS_DEFAULT_METRIC "live-bytes"

// clang-format off
#define LS_NARROW_FLAGS \
    {"alloc-fn", "FUNCTION", "Charge this wrapper, or MODULE+OFFSET, to its callers. Repeatable.", 0}, \
    {"function", "PATTERN", "Keep only the stacks through this function. Repeatable.", 0}, \
    {"module", "PATTERN", "Keep only the stacks through this module. Repeatable.", 0}

#define LS_SHOW_FLAGS \
    {"view", "VIEW", "What to show. The default is leaks.", 0}, \
    {"format", "FORMAT", "How to write it. The default is text.", 0}, \
    {"metric", "METRIC", "What to rank by. The default is " LS_DEFAULT_METRIC ".", 0}, \
    {"output", "FILE", "Write to FILE, whole or not at all.", 'o'}, \
    {"threshold", "PERCENT", "Fold away what is below this share of the total.", 0}, \
    LS_NARROW_FLAGS, \
    {"fold", NULL, "Find the allocation wrappers, and charge them to their callers.", 0}, \
    {"debug-dir", "FOLDER", "Look here too for debug files. Repeatable.", 0}, \
    {"source-root", "FOLDER", "The top of the sources. The default is the working directory.", 0}, \
    {"color", "WHEN", "auto, always or never.", 0}
// clang-format on

extern const struct ls_flag ls_show_flags[];
/* Lists the views, formats and metrics. */
void ls_show_more_help(struct ls_output *out);

struct ls_show {
    struct ls_request request;
    const struct ls_format *format;
    const struct ls_arguments *arguments;
    const char **debug_folders;
    bool on_standard_error; /* Without -o, since standard output is a program's. */
};

/* Its leaks would otherwise pass for all that there were. */
void ls_warn_if_only_new(const char *path, const struct ls_report *report);

ls_error ls_show_prepare(struct ls_show *show, const struct ls_arguments *arguments);
ls_error ls_show_require_figures(const struct ls_show *show, const char *name,
                                 const struct ls_report *report);
/* Loads a snapshot that has the figures asked for, and names its frames. */
ls_error ls_show_load(const struct ls_show *show, const char *path, struct ls_report *report);
/* Applies --alloc-fn and the filters to `report` first. */
ls_error ls_show_write(struct ls_show *show, struct ls_report *report);

#endif
