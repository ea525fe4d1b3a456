/* One report minus another, as a report. */
#ifndef LS_COMMAND_COMBINE_DIFFERENCE_H
#define LS_COMMAND_COMBINE_DIFFERENCE_H

#include "scanner/model/model.h"

struct ls_named_report {
    const char *name; /* For messages. */
    const struct ls_report *report;
};

/* Matched stacks take their names and lines from `after`. Stacks and holders that did not change
 * stay, with figures of zero. */
ls_error ls_subtract_reports(struct ls_named_report before, struct ls_named_report after,
                             struct ls_report *difference, struct ls_arena *arena);

#endif
