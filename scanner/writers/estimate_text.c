#include "scanner/writers/estimate_text.h"

#include <inttypes.h>

/* The host is not given the mathematics library for this. */
static int64_t square_root(int64_t value)
{
    int64_t root = 0;
    for (int64_t bit = 1L << 31; bit; bit /= 2)
        if (root + bit <= value / (root + bit))
            root += bit;
    return root;
}

struct ls_amount ls_estimate_error(struct ls_estimate estimate)
{
    return (struct ls_amount){2 * square_root(estimate.variance.bytes),
                              2 * square_root(estimate.variance.blocks)};
}

bool ls_estimate_is_shown(const struct ls_report *report, struct ls_estimate estimate)
{
    return !report->is_difference && (estimate.variance.bytes > 0 || estimate.variance.blocks > 0);
}

void ls_write_estimate(struct ls_output *out, const struct ls_report *report, const char *label,
                       struct ls_estimate estimate)
{
    struct ls_amount error = ls_estimate_error(estimate);
    if (ls_estimate_is_shown(report, estimate))
        ls_print(out,
                 "  %s an estimated %" PRId64 " +/- %" PRId64 " byte(s) in %" PRId64 " +/- %" PRId64
                 " object(s)\n",
                 label, estimate.amount.bytes, error.bytes, estimate.amount.blocks, error.blocks);
}

const struct ls_stack *ls_resembled_stack(const struct ls_report *report,
                                          const struct ls_stack *kind)
{
    if (!kind->likeness || !ls_stack_is_kind(report, kind))
        return NULL;
    LS_FOR_EACH (stack, &report->stacks)
        if (stack->likeness == kind->likeness && !ls_stack_is_kind(report, stack))
            return stack;
    return NULL;
}

void ls_write_sample_notes(struct ls_output *out, const struct ls_report *report,
                           struct ls_leak_record record, const struct ls_text_style *style)
{
    const struct ls_stack *like = ls_resembled_stack(report, record.stack);
    if (like) {
        ls_write_text(out, "  like the sampled leak allocated from:\n");
        ls_write_stack(out, report, like, style);
    }
    if (record.kind == LS_DIRECT || !record.stack->totals[LS_DIRECT].blocks)
        ls_write_estimate(out, report, "these are a sample: the stack leaked",
                          record.stack->estimated_leaks);
}
