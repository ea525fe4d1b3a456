#include "command/launch/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/base/paths.h"
#include "command/base/scratch.h"
#include "command/launch/program.h"
#include "scanner/names/function_names.h"
#include "scanner/protocol/run.h"

enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127 };

static const char options_variable[] = "LEAKSCAN_OPTIONS";

struct plan {
    struct ls_program program;
    const char *preload, *options, *verdict_path, *save;
};

static const char *join(const char *first, const char *second, struct ls_arena *arena)
{
    if (!first || !*first)
        return second ? second : "";
    return second && *second ? ls_arena_format(arena, "%s:%s", first, second) : first;
}

bool ls_launch_set_option(struct ls_launch *launch, const char *key, const char *value)
{
    const char *quote = "";
    if (strpbrk(value, " ,:\t\r\n") || *value == '"' || *value == '\'')
        quote = strchr(value, '"') ? "'" : "\"";
    if (*quote && strchr(value, *quote)) {
        ls_say("%s: %s cannot hold both kinds of quote in one value: %s", key, options_variable,
               value);
        return false;
    }
    const char *option = ls_arena_format(launch->arena, "%s=%s%s%s", key, quote, value, quote);
    launch->options = join(launch->options, option, launch->arena);
    if (!strcmp(key, "save"))
        launch->save = value;
    return true;
}

/* A path to the library that the loader takes literally, or NULL with errno. A link to its folder
 * is preferred, since a library may look for other files from there. */
static const char *preloadable(const char *library, const char *scratch, struct ls_arena *arena)
{
    if (!strpbrk(library, ls_preload_specials))
        return library;
    const char *link = ls_scratch_secret_path(scratch, arena);
    const char *target = ls_absolute_path(library, arena);
    if (!link || !target)
        return NULL;
    const char *name = ls_file_name(target);
    if (strpbrk(name, ls_preload_specials))
        return symlink(target, link) == 0 ? link : NULL;
    if (symlink(ls_folder_of(target, arena), link) != 0)
        return NULL;
    return ls_arena_format(arena, "%s/%s", link, name);
}

/* An outer run's copy of the runtime is left out: two would each record the other's calls. */
static const char *add_inherited_preloads(const char *preload, struct ls_arena *arena)
{
    for (const char *rest = getenv(ls_preload_variable); rest && *rest;) {
        size_t length = strcspn(rest, " :");
        const char *library = ls_arena_text(arena, rest, length);
        if (strcmp(ls_file_name(library), ls_runtime_file_name) != 0)
            preload = join(preload, library, arena);
        rest += length + (rest[length] != '\0');
    }
    return preload;
}

static const char *preload_list(const struct ls_launch *launch, const char *runtime,
                                const char *scratch)
{
    struct ls_arena *arena = launch->arena;
    const char *first = preloadable(runtime, scratch, arena);
    const char *second = launch->allocator ? preloadable(launch->allocator, scratch, arena) : "";
    return first && second ? add_inherited_preloads(join(first, second, arena), arena) : NULL;
}

/* Otherwise the program of a run inside this one would take the file for its own too. */
static bool claim_snapshot_name(const char *save)
{
    if (!save || strstr(save, "%p"))
        return true;
    char claim[LS_LONGEST_RUN_LINE];
    ls_format(claim, sizeof claim, "%d:%llx", (int)getpid(), ls_save_name_hash(save));
    return setenv(LS_FIRST_PROCESS_VARIABLE, claim, true) == 0;
}

static int start_program(const void *context)
{
    const struct plan *plan = context;
    char run[2 * LS_PATH_MAX];
    ls_format(run, sizeof run, "%d:%s", (int)getpid(), plan->verdict_path);
    if (setenv(LS_RUN_VARIABLE, run, true) != 0 || !claim_snapshot_name(plan->save) ||
        (*plan->options && setenv(options_variable, plan->options, true) != 0) ||
        (!plan->program.obstacle.foreign && setenv(ls_preload_variable, plan->preload, true) != 0))
        return errno;
    return ls_program_execute(&plan->program);
}

static int cannot_start(const struct ls_launch *launch, int error, const char *reason)
{
    const char *name = launch->words.items[0];
    ls_say("cannot run %s: %s", name, reason ? reason : strerror(error));
    return error == ENOENT || error == ENOTDIR ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
}

static const char *why_unchecked(const struct plan *plan, const struct ls_child *child,
                                 struct ls_arena *arena)
{
    if (plan->program.obstacle.reason)
        return ls_arena_format(arena, "%s, so the runtime cannot be loaded into it",
                               plan->program.obstacle.reason);
    if (child->signal)
        return ls_arena_format(arena, "it was ended by signal %d (%s)", child->signal,
                               strsignal(child->signal));
    return "it ended by a raw exit, or turned into a program without the runtime (static, set-uid, "
           "or given a cleared environment)";
}

static int launch_in(const char *scratch, const char *runtime, const struct ls_launch *launch,
                     struct plan *plan, struct ls_launch_outcome *outcome)
{
    struct ls_arena *arena = launch->arena;
    plan->options = join(getenv(options_variable), launch->options, arena);
    plan->preload = preload_list(launch, runtime, scratch);
    plan->verdict_path = plan->preload ? ls_scratch_secret_path(scratch, arena) : NULL;
    int verdicts = plan->verdict_path ? ls_verdicts_create(plan->verdict_path) : -1;
    if (verdicts < 0 || arena->failed) {
        ls_say("cannot prepare the run in %s: %s", scratch,
               strerror(arena->failed ? ENOMEM : errno));
        return LS_STATUS_INCOMPLETE;
    }

    int error = ls_child_run(&outcome->child, start_program, plan);
    outcome->verdicts = ls_verdicts_collect(verdicts, outcome->child.pid, arena);
    if (error == ENOENT)
        return cannot_start(launch, error, "its interpreter or loader is missing");
    if (error)
        return cannot_start(launch, error, error == ENOEXEC ? plan->program.obstacle.reason : NULL);
    if (!outcome->verdicts.first_answered)
        outcome->unchecked = why_unchecked(plan, &outcome->child, arena);
    return 0;
}

int ls_launch(const struct ls_launch *launch, struct ls_launch_outcome *outcome)
{
    *outcome = (struct ls_launch_outcome){0};
    struct plan plan = {.save = launch->save};
    int error = ls_program_find(&plan.program, launch->words, launch->arena);
    if (error) {
        bool searched = error == ENOENT && !strchr(launch->words.items[0], '/');
        return cannot_start(launch, error, searched ? "command not found" : NULL);
    }
    const char *runtime = ls_find_runtime(launch->arena);
    if (!runtime)
        return LS_STATUS_INCOMPLETE;
    const char *scratch = ls_scratch_create(launch->arena);
    if (!scratch) {
        ls_say("cannot make a temporary folder: %s; set TMPDIR", strerror(errno));
        return LS_STATUS_INCOMPLETE;
    }
    int status = launch_in(scratch, runtime, launch, &plan, outcome);
    ls_scratch_remove(scratch);
    return status;
}
