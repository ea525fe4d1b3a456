/* The options that `leakscan report` and `leakscan diff` share, and showing a report by them. */
#ifndef LS_CLI_SHOW_H
#define LS_CLI_SHOW_H

#include "report/cli/arguments.h"

extern const struct ls_flag ls_show_flags[];
/* Lists the views, formats and metrics. */
void ls_show_more_help(struct ls_output *out);

struct ls_show {
    struct ls_request request;
    const struct ls_format *format;
    const struct ls_arguments *arguments;
    const char **debug_folders;
};

/* Each returns 0, or an exit status after saying what is wrong. */
int ls_show_prepare(struct ls_show *show, const struct ls_arguments *arguments);
/* Loads a snapshot that has the figures asked for, and names its frames. */
int ls_show_load(const struct ls_show *show, const char *path, struct ls_report *report);
/* Applies --alloc-fn and the filters to `report` first. */
int ls_show_write(struct ls_show *show, struct ls_report *report);

#endif
