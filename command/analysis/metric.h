/* The figures that a view or format can rank stacks by. */
#ifndef LS_COMMAND_ANALYSIS_METRIC_H
#define LS_COMMAND_ANALYSIS_METRIC_H

#include "scanner/model/model.h"

struct ls_metric {
    const char *name, *summary;
    unsigned totals;    /* The totals that it adds up: one bit for each enum ls_total. */
    bool counts_blocks; /* Otherwise bytes. */
    bool needs_profile;
};

/* Ends with a row without a name. */
extern const struct ls_metric ls_metrics[];

/* NULL if there is none of that name. */
const struct ls_metric *ls_metric_named(const char *name);

/* Both the bytes and the blocks behind a metric. */
struct ls_amount ls_metric_amount(const struct ls_metric *metric, const struct ls_stack *stack);
/* The one of the two that the metric counts. */
int64_t ls_metric_value(const struct ls_metric *metric, const struct ls_stack *stack);

#endif
