/* `leakscan suite`: checks every process of a test suite, and gives one report. */
#include "command/base/console.h"
#include "command/cli/gate.h"
#include "command/cli/subcommands.h"

static int run(const struct ls_arguments *arguments)
{
    struct ls_gate gate;
    ls_error error = ls_gate_prepare(&gate, arguments);
    if (error)
        return ls_fail("%s", error);
    gate.suite.terms.fails_tests = ls_flag_value(arguments, "fail-tests");
    gate.suggests_explain = true;
    error = ls_suite_run(&gate.suite, gate.launch, &gate.outcome);
    return error ? ls_status_after(error, gate.outcome.failure_status)
                 : ls_status_of_run(&gate.outcome, ls_gate_present(&gate));
}

static const struct ls_flag flags[] = {
    LS_CHOICE_FLAGS,
    {"fail-tests", NULL, "Make a process that leaks fail, so that the runner names the test.", 0},
    {"save", "FILE", "Also write a snapshot of all leaks, to be a baseline.", 0},
    LS_BASELINE_FLAG,
    LS_SUPPRESSIONS_FLAG,
    LS_PLAIN_MALLOC_FLAG,
    LS_OPTIONS_FLAG,
    LS_SHOW_FLAGS,
    {0},
};

const struct ls_subcommand ls_suite_subcommand = {
    .name = "suite",
    .operands = "[--] COMMAND [ARG]...",
    .summary = "Run a project's tests, and give one report of all that they leak.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = LS_ANY_NUMBER,
    .takes_program = true,
    .more_help = ls_gate_more_help,
    .run = run,
};
