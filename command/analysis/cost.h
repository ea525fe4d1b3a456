/* Amounts as views add, rank and print them. */
#ifndef LS_COMMAND_ANALYSIS_COST_H
#define LS_COMMAND_ANALYSIS_COST_H

#include "command/analysis/request.h"

struct ls_cost {
    struct ls_amount amount;
    int64_t value; /* The bytes or the blocks, whichever the metric counts. */
    /* The sum of the parts' magnitudes. In a difference, growth and shrinkage can cancel in `value`
     * but never here, so thresholds and shares go by it. */
    uint64_t weight;
    bool present; /* Some part has bytes or blocks. */
};

struct ls_ranked {
    struct ls_cost cost;
    uint32_t index;
};

/* Prints the figures of one request. */
struct ls_scale {
    const struct ls_request *request;
    struct ls_cost total;
    struct ls_cost hidden; /* What ls_scale_hides() has hidden so far. */
    size_t hidden_count;
};

/* A text that needs no arena: pass `.text` straight to a call. */
struct ls_figure {
    char text[80];
};

static inline uint64_t ls_magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static inline bool ls_amount_present(struct ls_amount amount)
{
    return amount.bytes || amount.blocks;
}

struct ls_cost ls_cost_of(const struct ls_metric *metric, struct ls_amount amount);
struct ls_cost ls_stack_cost(const struct ls_metric *metric, const struct ls_stack *stack);
void ls_cost_add(struct ls_cost *sum, struct ls_cost more);

/* Drops the items that are not present and sorts the rest, largest first, ties by index. Returns
 * how many are left. */
size_t ls_rank(struct ls_ranked *items, size_t count);

/* The scale of the request's metric over all stacks. */
struct ls_scale ls_scale_of(const struct ls_request *request);
/* The least weight that --threshold lets through. */
uint64_t ls_scale_least_weight(const struct ls_scale *scale);
/* Whether the cost is below the threshold. If so, it is added to what is hidden. */
bool ls_scale_hides(struct ls_scale *scale, struct ls_cost cost);
/* Says what was hidden, if anything, and starts counting afresh. `things` is like "site(s)". */
void ls_scale_write_hidden(struct ls_scale *scale, const char *things);
/* "12.34%". */
struct ls_figure ls_share(const struct ls_scale *scale, int64_t value);

/* In full, and with a sign in a difference. */
struct ls_figure ls_number(const struct ls_report *report, int64_t value);
/* "48 byte(s) in 2 block(s)". */
struct ls_figure ls_amount_text(const struct ls_report *report, struct ls_amount amount);

/* What a view begins with: its title, whose figures these are, and the check's problems. */
void ls_write_title(const struct ls_request *request, const char *title);
/* The same for a view of one metric, with its total. Gives false if there is nothing to list. */
bool ls_write_metric_title(const struct ls_scale *scale, const char *grouping);

/* A line, if the peak is not exact. */
void ls_write_peak_slack(const struct ls_request *request);
/* For formats that have no place for the problems: says them on standard error. */
void ls_warn_of_problems(const struct ls_report *report);

#endif
