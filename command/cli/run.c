/* `leakscan run`: checks a program and its descendants. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/base/paths.h"
#include "command/cli/launching.h"
#include "command/cli/subcommands.h"
#include "command/launch/environment.h"

static ls_error validate_save(const char *path, struct ls_arena *arena)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return ls_arena_format(arena, "cannot save to %s: %s", path, strerror(EISDIR));
    const char *folder = ls_folder_of(path, arena);
    if ((exists && !S_ISREG(status.st_mode)) || strstr(folder, "%p") ||
        access(ls_arena_format(arena, "%s/", folder), W_OK | X_OK) == 0)
        return NULL;
    return ls_arena_format(arena, "cannot save in %s: %s", folder, strerror(errno));
}

static ls_error pass_save(struct ls_launch *launch, const struct ls_arguments *arguments)
{
    const char *path;
    ls_error error = ls_flag_path(arguments, "save", &path);
    if (error || !path || (error = validate_save(path, launch->arena)))
        return error;
    return ls_launch_set_option(launch, "save", path);
}

static ls_error pass_baseline(struct ls_launch *launch, const struct ls_arguments *arguments)
{
    struct ls_report *baseline;
    ls_error error = ls_flag_baseline(arguments, &launch->baseline_path, &baseline);
    launch->baseline = baseline;
    return error || !baseline ? error
                              : ls_launch_set_option(launch, "baseline", launch->baseline_path);
}

static ls_error pass_switch(struct ls_launch *launch, const struct ls_arguments *arguments,
                            const char *key)
{
    return ls_flag_value(arguments, key) ? ls_launch_set_option(launch, key, "1") : NULL;
}

/* Says what the processes' own reports do not, and gives the status that their checks call for. */
static int conclude(const char *name, const struct ls_launch_outcome *outcome)
{
    const struct ls_verdicts *verdicts = &outcome->verdicts;
    if (outcome->unchecked)
        ls_say("no check was made of %s: %s", name, outcome->unchecked);
    if (verdicts->lost)
        ls_say("%u message(s) from the processes were lost", verdicts->lost);
    ls_say_unchecked(verdicts);
    ls_say_fate(verdicts, LS_FATE_LEAKED, "descendant process(es) leaked");
    ls_say_fate(verdicts, LS_FATE_INCOMPLETE,
                "descendant process(es) could not be checked in full");
    return outcome->unchecked || verdicts->lost ? LS_STATUS_INCOMPLETE : verdicts->status;
}

static int run(const struct ls_arguments *arguments)
{
    struct ls_launch launch = {.words = arguments->operands,
                               .plain_malloc = ls_flag_value(arguments, "plain-malloc"),
                               .arena = arguments->arena};
    ls_error error = pass_save(&launch, arguments);
    if (error || (error = ls_pass_options(arguments)) ||
        (error = pass_baseline(&launch, arguments)) ||
        (error = ls_pass_suppressions(&launch, arguments)) ||
        (error = pass_switch(&launch, arguments, "profile")) ||
        (error = pass_switch(&launch, arguments, "listen")))
        return ls_fail("%s", error);
    struct ls_launch_outcome outcome;
    error = ls_launch(&launch, &outcome);
    if (error)
        return ls_status_after(error, outcome.failure_status);
    /* A reader that has left must not replace the program's status with SIGPIPE. */
    ls_survive_failed_writes();
    if (outcome.verdicts.status && outcome.verdicts.status != LS_STATUS_INCOMPLETE)
        ls_suggest_explain(&launch);
    bool is_off = ls_checks_are_off(launch.arena);
    return ls_status_of_run(&outcome, is_off ? outcome.verdicts.status
                                             : conclude(launch.words.items[0], &outcome));
}

static const struct ls_flag flags[] = {
    {"save", "FILE", "Write a snapshot at exit. %p is the process id.", 0},
    {"profile", NULL, "Also record allocations, frees, the peak and a timeline.", 0},
    {"listen", NULL, "Answer 'leakscan check' while running.", 0},
    LS_BASELINE_FLAG,
    LS_SUPPRESSIONS_FLAG,
    LS_PLAIN_MALLOC_FLAG,
    LS_OPTIONS_FLAG,
    {0},
};

const struct ls_subcommand ls_run_subcommand = {
    .name = "run",
    .operands = "[--] PROGRAM [ARG]...",
    .summary = "Run a program, and check it and its descendants as they exit.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = LS_ANY_NUMBER,
    .takes_program = true,
    .more_help = ls_explain_run_status,
    .run = run,
};
