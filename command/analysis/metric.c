#include "command/analysis/metric.h"

#include <string.h>

const struct ls_metric ls_metrics[] = {
    {"leaked-bytes", "Bytes that nothing reaches.", 1U << LS_DIRECT | 1U << LS_INDIRECT, false,
     false},
    {"live-bytes", "Bytes not yet freed.", 1U << LS_LIVE, false, false},
    {"live-blocks", "Blocks not yet freed.", 1U << LS_LIVE, true, false},
    {"allocated-bytes", "Bytes ever allocated.", 1U << LS_ALLOCATED, false, true},
    {"allocated-blocks", "Blocks ever allocated.", 1U << LS_ALLOCATED, true, true},
    {"freed-bytes", "Bytes freed, by the stack that freed them.", 1U << LS_FREED, false, true},
    {"released-bytes", "Bytes freed, by the stack that allocated them.", 1U << LS_RELEASED, false,
     true},
    {"peak-bytes", "Bytes live when the heap was largest.", 1U << LS_PEAK, false, true},
    {0},
};

const struct ls_metric *ls_metric_named(const char *name)
{
    for (const struct ls_metric *metric = ls_metrics; metric->name; metric++)
        if (!strcmp(metric->name, name))
            return metric;
    return NULL;
}

struct ls_amount ls_metric_amount(const struct ls_metric *metric, const struct ls_stack *stack)
{
    struct ls_amount sum = {0};
    for (unsigned total = 0; total < LS_TOTAL_COUNT; total++)
        if (metric->totals >> total & 1)
            ls_amount_add(&sum, stack->totals[total]);
    return sum;
}

int64_t ls_metric_value(const struct ls_metric *metric, const struct ls_stack *stack)
{
    struct ls_amount amount = ls_metric_amount(metric, stack);
    return metric->counts_blocks ? amount.blocks : amount.bytes;
}
