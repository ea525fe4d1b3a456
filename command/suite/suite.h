/* Gathers the reports of a suite's processes into one. */
#ifndef LS_COMMAND_SUITE_SUITE_H
#define LS_COMMAND_SUITE_SUITE_H

#include "command/combine/sum.h"
#include "command/launch/launch.h"
#include "command/suite/choice.h"

/* The caller fills in the first group, and zeroes the rest. */
struct ls_suite {
    struct ls_arena *arena;
    struct ls_choice choice;
    struct ls_suite_terms terms;
    const struct ls_report *baseline; /* May be NULL. It only decides which tests fail. */
    /* May be NULL. Sees each process's report before its stacks are merged with others. */
    void (*observe)(void *observer, const struct ls_report *report, struct ls_arena *scratch);
    void *observer;

    struct ls_sum sum;
    ls_error error;
    struct ls_amount left_out; /* The leaks of system programs that are not the user's. */
    size_t reports_with_leaks, leaking_processes;
    uint64_t next_progress_ns;
};

/* Runs the command to its end. Then `suite->sum.report` has all leaks that count, and among its
 * problems all that keeps it from being the whole truth. Fails as ls_launch() does. */
ls_error ls_suite_run(struct ls_suite *suite, struct ls_launch launch,
                      struct ls_launch_outcome *outcome);

/* Says what was checked, and what was left out. */
void ls_suite_say_scope(const struct ls_suite *suite, const struct ls_verdicts *verdicts);

#endif
