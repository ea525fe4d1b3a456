/* What a sampled report says beyond the figures that it counted. */
#ifndef LS_WRITERS_ESTIMATE_TEXT_H
#define LS_WRITERS_ESTIMATE_TEXT_H

#include "scanner/writers/leak_records.h"
#include "scanner/writers/stack_text.h"

/* Two standard errors: the true figure is that close in about 19 of 20 reports. */
struct ls_amount ls_estimate_error(struct ls_estimate estimate);

/* Whether it says more than the blocks that were counted. That of a difference never does. */
bool ls_estimate_is_shown(const struct ls_report *report, struct ls_estimate estimate);

/* A line that begins with `label`, if the estimate is to be shown. */
void ls_write_estimate(struct ls_output *out, const struct ls_report *report, const char *label,
                       struct ls_estimate estimate);

/* The stack whose sampled leaks are most like those of a kind, or NULL. */
const struct ls_stack *ls_resembled_stack(const struct ls_report *report,
                                          const struct ls_stack *kind);

/* The lines below a leak record: its stack's estimate, or the stack that its kind resembles. */
void ls_write_sample_notes(struct ls_output *out, const struct ls_report *report,
                           struct ls_leak_record record, const struct ls_text_style *style);

#endif
