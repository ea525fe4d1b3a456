/* `leakscan merge`: adds snapshots up, holding one of them in memory at a time. */
#include "command/base/console.h"
#include "command/base/destination.h"
#include "command/cli/show.h"
#include "command/cli/subcommands.h"
#include "command/combine/sum.h"
#include "command/load/load.h"

static ls_error add_snapshot(struct ls_sum *sum, const char *path, size_t *profiles)
{
    struct ls_arena scratch = {0};
    struct ls_report report;
    ls_error error = ls_load_snapshot(path, &report, &scratch);
    if (!error) {
        ls_warn_if_only_new(path, &report);
        error = ls_sum_merge(sum, &report, path, &scratch);
        *profiles += report.profiled;
    }
    if (error)
        error = ls_arena_format(sum->arena, "%s", error);
    ls_arena_release(&scratch);
    return error;
}

static int run(const struct ls_arguments *arguments)
{
    const char *output = ls_flag_value(arguments, "output");
    if (!output)
        return ls_fail("merge needs -o FILE, or '-o -' for standard output");

    struct ls_sum sum = {.arena = arguments->arena};
    size_t profiles = 0;
    LS_FOR_EACH (path, &arguments->operands) {
        ls_error error = add_snapshot(&sum, *path, &profiles);
        if (error)
            return ls_fail("%s", error);
    }
    ls_error error = ls_sum_finish(&sum);
    if (error)
        return ls_fail("%s", error);
    if (profiles && !sum.report.profiled)
        ls_say("only %zu of %zu snapshots have a profile, so the result has none", profiles,
               sum.terms);
    return ls_status_after(ls_save_snapshot(output, &sum.report, sum.arena), LS_STATUS_USAGE);
}

static const struct ls_flag flags[] = {
    {"output", "FILE", "Write the sum to FILE, whole or not at all.", 'o'},
    {0},
};

const struct ls_subcommand ls_merge_subcommand = {
    .name = "merge",
    .operands = "SNAPSHOT... -o FILE",
    .summary = "Add snapshots up: those of a test suite, MPI ranks or a fleet.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = LS_ANY_NUMBER,
    .run = run,
};
