/* `leakscan run`: checks a program and its descendants. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/base/paths.h"
#include "command/cli/show.h"
#include "command/cli/subcommands.h"
#include "command/launch/launch.h"
#include "command/load/load.h"
#include "scanner/base/file.h"
#include "scanner/suppress/suppressions.h"

enum { LARGEST_SUPPRESSIONS = 64 << 20 };

/* A bad file is better found now than after an hour's run. */
typedef ls_error validate_fn(const char *path, struct ls_arena *arena);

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

static ls_error refuse_pipe(const char *path, struct ls_arena *arena)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return NULL;
    return ls_arena_format(arena, "%s: every process reads it, so it cannot be a pipe", path);
}

static ls_error validate_baseline(const char *path, struct ls_arena *arena)
{
    struct ls_report report;
    ls_error error = refuse_pipe(path, arena);
    error = error ? error : ls_load_snapshot(path, &report, arena);
    if (!error)
        ls_warn_if_only_new(path, &report);
    return error;
}

static ls_error validate_suppressions(const char *path, struct ls_arena *arena)
{
    ls_error refusal = refuse_pipe(path, arena);
    if (refusal)
        return refusal;
    struct ls_bytes text;
    ls_error error = ls_file_read(path, LARGEST_SUPPRESSIONS, arena, &text);
    if (error)
        return ls_arena_format(arena, "%s: %s", path, error);
    return ls_suppressions_parse(&(struct ls_suppressions){0}, text, path, arena);
}

static ls_error pass_file(struct ls_launch *launch, const struct ls_arguments *arguments,
                          const char *key, validate_fn *validate)
{
    struct ls_words given = ls_flag_values(arguments, key);
    if (!given.count)
        return NULL;
    if (given.count > 1)
        return ls_arena_format(launch->arena, "--%s takes one file, but was given %zu times", key,
                               given.count);
    /* The program may change its directory before it uses the file. */
    const char *path = given.items[0];
    ls_error error = ls_make_absolute(&path, launch->arena);
    if (error)
        return error;
    struct ls_arena scratch = {0};
    error = validate(path, &scratch);
    error = error ? ls_arena_format(launch->arena, "%s", error)
                  : ls_launch_set_option(launch, key, path);
    ls_arena_release(&scratch);
    return error;
}

static ls_error pass_switch(struct ls_launch *launch, const struct ls_arguments *arguments,
                            const char *key)
{
    return ls_flag_value(arguments, key) ? ls_launch_set_option(launch, key, "1") : NULL;
}

static bool checks_are_off(void)
{
    const char *report = getenv("LEAKSCAN_REPORT");
    return report && !strcmp(report, "0");
}

static int conclude(const char *name, const struct ls_launch_outcome *outcome)
{
    const struct ls_verdicts *verdicts = &outcome->verdicts;
    /* A reader that has left must not replace the program's status with SIGPIPE. */
    ls_survive_failed_writes();
    bool unchecked = outcome->unchecked && !checks_are_off();
    if (unchecked)
        ls_say("no check was made of %s: %s", name, outcome->unchecked);
    if (!checks_are_off())
        ls_verdicts_say(verdicts);

    if (outcome->child.signal)
        ls_end_by_signal(outcome->child.signal);
    if (outcome->child.status && outcome->child.status != verdicts->first_status)
        return outcome->child.status;
    return unchecked ? LS_STATUS_INCOMPLETE : verdicts->status;
}

static int run(const struct ls_arguments *arguments)
{
    struct ls_launch launch = {.words = arguments->operands, .arena = arguments->arena};
    ls_error error = pass_file(&launch, arguments, "save", validate_save);
    if (error || (error = pass_file(&launch, arguments, "baseline", validate_baseline)) ||
        (error = pass_file(&launch, arguments, "suppressions", validate_suppressions)) ||
        (error = pass_switch(&launch, arguments, "profile")) ||
        (error = pass_switch(&launch, arguments, "listen")))
        return ls_fail("%s", error);
    struct ls_launch_outcome outcome;
    error = ls_launch(&launch, &outcome);
    return error ? ls_status_after(error, outcome.failure_status)
                 : conclude(launch.words.items[0], &outcome);
}

static void explain_status(struct ls_output *out)
{
    ls_write_text(out, "\nExit status, the first that applies:\n");
    ls_help_row(out, "2", "Bad arguments or a bad file.");
    ls_help_row(out, "127, 126", "The program was not found, or cannot be executed.");
    ls_help_row(out, "the program's own", "It failed by itself.");
    ls_help_row(out, "24", "A check could not be made in full.");
    ls_help_row(out, "23", "The program or a descendant leaked.");
}

static const struct ls_flag flags[] = {
    {"save", "FILE", "Write a snapshot at exit. %p is the process id.", 0},
    {"profile", NULL, "Also record allocations, frees, the peak and a timeline.", 0},
    {"listen", NULL, "Answer 'leakscan check' while running.", 0},
    {"baseline", "FILE", "Pass the leaks that this snapshot already has.", 0},
    {"suppressions", "FILE", "Pass the leaks that this file describes.", 0},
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
    .more_help = explain_status,
    .run = run,
};
