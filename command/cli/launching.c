#include "command/cli/launching.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/base/must.h"
#include "command/base/paths.h"
#include "command/cli/show.h"
#include "command/launch/environment.h"
#include "command/load/load.h"
#include "scanner/base/file.h"
#include "scanner/suppress/suppressions.h"

enum { LARGEST_SUPPRESSIONS = 64 << 20 };

ls_error ls_pass_options(const struct ls_arguments *arguments)
{
    struct ls_words given = ls_flag_values(arguments, "options");
    LS_FOR_EACH (text, &given) {
        const char *before = getenv(LS_OPTIONS_VARIABLE);
        const char *all =
            before ? ls_arena_format(arguments->arena, "%s:%s", before, *text) : *text;
        if (setenv(LS_OPTIONS_VARIABLE, all, true) != 0)
            return ls_error_from(errno);
    }
    return NULL;
}

ls_error ls_flag_path(const struct ls_arguments *arguments, const char *name, const char **path)
{
    struct ls_words given = ls_flag_values(arguments, name);
    *path = given.items[0];
    if (given.count > 1)
        return ls_arena_format(arguments->arena, "--%s takes one file, but was given %zu times",
                               name, given.count);
    /* The program may change its directory before it uses the file. */
    return *path ? ls_make_absolute(path, arguments->arena) : NULL;
}

static ls_error refuse_pipe(const char *path, struct ls_arena *arena)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return NULL;
    return ls_arena_format(arena, "%s: every process reads it, so it cannot be a pipe", path);
}

ls_error ls_flag_baseline(const struct ls_arguments *arguments, const char **path,
                          struct ls_report **baseline)
{
    struct ls_arena *arena = arguments->arena;
    *baseline = NULL;
    ls_error error = ls_flag_path(arguments, "baseline", path);
    if (error || !*path || (error = refuse_pipe(*path, arena)))
        return error;
    *baseline = LS_MUST_NEW(arena, struct ls_report, 1);
    error = ls_load_baseline(*path, *baseline, arena);
    if (!error)
        ls_warn_if_only_new(*path, *baseline);
    return error;
}

static ls_error check_suppressions(const char *path, struct ls_arena *arena)
{
    struct ls_bytes text;
    ls_error error = refuse_pipe(path, arena);
    if (error)
        return error;
    error = ls_file_read(path, LARGEST_SUPPRESSIONS, arena, &text);
    if (error)
        return ls_arena_format(arena, "%s: %s", path, error);
    return ls_suppressions_parse(&(struct ls_suppressions){0}, text, path, arena);
}

ls_error ls_pass_suppressions(struct ls_launch *launch, const struct ls_arguments *arguments)
{
    struct ls_arena *arena = launch->arena;
    struct ls_words given = ls_flag_values(arguments, "suppressions");
    const char *more = "";
    for (size_t at = 0; at < given.count; at++) {
        const char *path = given.items[at];
        ls_error error = ls_make_absolute(&path, arena);
        if (error || (error = check_suppressions(path, arena)) ||
            (!at && (error = ls_launch_set_option(launch, "suppressions", path))))
            return error;
        if (at)
            more = ls_arena_format(arena, "%s%s%s", more, *more ? "\n" : "", path);
    }
    return *more ? ls_launch_set_option(launch, "more_suppressions", more) : NULL;
}

int ls_status_of_run(const struct ls_launch_outcome *outcome, int verdict)
{
    if (outcome->child.signal)
        ls_end_by_signal(outcome->child.signal);
    int own = outcome->child.status;
    return own && (own != outcome->verdicts.first_status || !verdict) ? own : verdict;
}

static bool needs_quotes(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("%+,-./:=@_", *at))
            return true;
    return !*word;
}

void ls_suggest_explain(const struct ls_launch *launch)
{
    enum { LONGEST_COMMAND = 200 };
    if (!isatty(STDERR_FILENO))
        return;
    const char *command = "";
    LS_FOR_EACH (word, &launch->words) {
        command = ls_arena_format(launch->arena, needs_quotes(*word) ? "%s '%s'" : "%s %s", command,
                                  *word);
        if (strpbrk(*word, "'\n") || strlen(command) > LONGEST_COMMAND) {
            command = " PROGRAM ARG...";
            break;
        }
    }
    ls_say("to see where the pointers were lost: leakscan explain%s --%s",
           launch->plain_malloc ? " --plain-malloc" : "", command);
}

void ls_explain_run_status(struct ls_output *out)
{
    ls_write_text(out, "\nExit status, the first that applies:\n");
    ls_help_row(out, "2", "Bad arguments or a bad file.");
    ls_help_row(out, "127, 126", "The program was not found, or cannot be executed.");
    ls_help_row(out, "the program's own", "It failed by itself.");
    ls_help_row(out, "24", "A check could not be made in full.");
    ls_help_row(out, "23", "The program or a descendant leaked.");
}
