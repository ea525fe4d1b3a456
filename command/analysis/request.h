/* What `leakscan report` and `leakscan diff` ask of a view or a format. */
#ifndef LS_COMMAND_ANALYSIS_REQUEST_H
#define LS_COMMAND_ANALYSIS_REQUEST_H

#include "command/analysis/metric.h"
#include "command/base/words.h"
#include "scanner/model/baseline.h"
#include "scanner/writers/text.h"

struct ls_request;

/* An error says why the request cannot be met, and gives status 2. The caller flushes the
 * output, and asks it and the arena whether they failed. */
typedef ls_error ls_writer_fn(const struct ls_request *request);

/* Fails where a view has nothing to show for the request. */
typedef ls_error ls_refusal_fn(const struct ls_request *request);

/* The rows of both tables are in command/cli/writers.c. */
struct ls_view {
    const char *name, *summary;
    ls_writer_fn *write_text;
    bool needs_profile;
    ls_refusal_fn *refusal; /* May be NULL. */
};

struct ls_format {
    const char *name, *summary;
    ls_writer_fn *write;
    bool binary; /* Never written to a terminal. */
};

struct ls_request {
    struct ls_output *out;
    const struct ls_report *report;
    struct ls_arena *arena;

    const struct ls_view *view;
    const struct ls_metric *metric; /* The report has its figures. */
    bool metric_was_chosen;         /* By --metric, rather than by default. */

    double threshold;          /* --threshold, in percent of the total. 0 hides nothing. */
    struct ls_words alloc_fns; /* --alloc-fn: wrappers to charge to their callers. */
    bool fold;                 /* --fold: find more of them. */
    struct ls_words functions; /* --function: keep the stacks through any of these. */
    struct ls_words modules;   /* --module: likewise. */
    /* What the report had before those two. */
    struct ls_amount unfiltered_leaks;
    int64_t unfiltered_resident;
    struct ls_words compared; /* The old and the new snapshot, for `leakscan diff`. */

    const struct ls_baseline_outcome *baseline; /* What was taken out of the report, or NULL. */

    bool color, on_terminal;
    const char *source_root; /* --source-root, absolute; by default the working directory. */
    unsigned width;          /* The terminal's columns, or 100 without one. */
};

static inline struct ls_text_style ls_request_style(const struct ls_request *request)
{
    return (struct ls_text_style){.color = request->color,
                                  .on_terminal = request->on_terminal,
                                  .source_root = request->source_root,
                                  .show_suppressions = !request->report->is_difference,
                                  .baseline = request->baseline,
                                  .filtered = request->functions.count || request->modules.count};
}

#endif
