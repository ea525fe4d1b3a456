#include "command/launch/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command/base/paths.h"
#include "command/base/scratch.h"
#include "command/launch/environment.h"
#include "command/launch/program.h"
#include "command/launch/reception.h"
#include "scanner/base/output.h"
#include "scanner/names/function_names.h"
#include "scanner/protocol/run.h"

enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127 };

struct plan {
    struct ls_program program;
    const struct ls_launch *launch;
    const char *preload, *address;
};

static const char *join(const char *first, const char *second, struct ls_arena *arena)
{
    if (!first || !*first)
        return second ? second : "";
    return second && *second ? ls_arena_format(arena, "%s:%s", first, second) : first;
}

ls_error ls_launch_set_option(struct ls_launch *launch, const char *key, const char *value)
{
    if (!strcmp(key, "save"))
        launch->save = value;
    return ls_append_option(&launch->options, key, value, launch->arena);
}

/* Makes `*library` a path that the loader takes literally. A link to its folder
 * is preferred, since a library may look for other files from there. */
static ls_error make_preloadable(const char **library, const char *scratch, struct ls_arena *arena)
{
    if (!*library || !strpbrk(*library, ls_preload_specials))
        return NULL;
    const char *link;
    const char *target = *library;
    ls_error error = ls_scratch_secret_path(scratch, &link, arena);
    if (error || (error = ls_make_absolute(&target, arena)))
        return error;
    const char *name = ls_file_name(target);
    bool links_file = strpbrk(name, ls_preload_specials) != NULL;
    if (symlink(links_file ? target : ls_folder_of(target, arena), link) != 0)
        return ls_error_from(errno);
    *library = links_file ? link : ls_arena_format(arena, "%s/%s", link, name);
    return NULL;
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

static ls_error list_preloads(const struct ls_launch *launch, const char *runtime,
                              const char *scratch, const char **list)
{
    struct ls_arena *arena = launch->arena;
    const char *allocator = launch->allocator;
    ls_error error = make_preloadable(&runtime, scratch, arena);
    if (!error)
        error = make_preloadable(&allocator, scratch, arena);
    *list = add_inherited_preloads(join(runtime, allocator, arena), arena);
    return error;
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

static ls_error start_program(const void *context)
{
    const struct plan *plan = context;
    const struct ls_launch *launch = plan->launch;
    struct ls_arena *arena = launch->arena;
    ls_error error = ls_anchor_option_paths(arena);
    if (error || (launch->plain_malloc && (error = ls_ask_for_plain_malloc(arena))))
        return error;
    const char *options = join(getenv(LS_OPTIONS_VARIABLE), launch->options, arena);
    if (setenv(LS_RUN_VARIABLE, ls_arena_format(arena, "%d:%s", (int)getpid(), plan->address),
               true) != 0 ||
        (launch->receiver ? setenv(LS_SUITE_VARIABLE, "1", true) : unsetenv(LS_SUITE_VARIABLE)) !=
            0 ||
        !claim_snapshot_name(launch->save) ||
        (*options && setenv(LS_OPTIONS_VARIABLE, options, true) != 0) ||
        (!plan->program.obstacle.foreign && setenv(ls_preload_variable, plan->preload, true) != 0))
        return ls_error_from(errno);
    return ls_program_execute(&plan->program);
}

static void serve(void *reception, uint32_t bell)
{
    ls_reception_round(reception, bell);
}

static ls_error cannot_start(const struct ls_launch *launch, ls_error error, const char *reason,
                             struct ls_launch_outcome *outcome)
{
    int number = ls_error_number(error);
    outcome->failure_status =
        number == ENOENT || number == ENOTDIR ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
    return ls_arena_format(launch->arena, "cannot run %s: %s", launch->words.items[0],
                           reason ? reason : error);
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

static ls_error launch_in(const char *scratch, const char *runtime, const struct ls_launch *launch,
                          struct plan *plan, struct ls_launch_outcome *outcome)
{
    struct ls_arena *arena = launch->arena;
    struct ls_reception reception;
    const char *path;
    ls_error error = list_preloads(launch, runtime, scratch, &plan->preload);
    if (error || (error = ls_scratch_secret_path(scratch, &path, arena)) ||
        (error = ls_reception_open(&reception, launch, &outcome->child, path)))
        return ls_arena_format(arena, "cannot prepare the run in %s: %s", scratch, error);

    plan->address = reception.post.address;
    error = ls_child_run(&outcome->child, start_program, plan,
                         (struct ls_pastime){&reception.post.mailbox->bell, serve, &reception});
    outcome->verdicts = ls_reception_close(&reception);
    int number = ls_error_number(error);
    if (number == ENOENT)
        return cannot_start(launch, error, "its interpreter or loader is missing", outcome);
    if (error)
        return cannot_start(launch, error, number == ENOEXEC ? plan->program.obstacle.reason : NULL,
                            outcome);
    if (!outcome->verdicts.first_answered)
        outcome->unchecked = why_unchecked(plan, &outcome->child, arena);
    return NULL;
}

ls_error ls_launch(const struct ls_launch *launch, struct ls_launch_outcome *outcome)
{
    *outcome = (struct ls_launch_outcome){.failure_status = LS_STATUS_INCOMPLETE};
    struct plan plan = {.launch = launch};
    ls_error error = ls_program_find(&plan.program, launch->words, launch->arena);
    if (error) {
        bool searched = ls_error_number(error) == ENOENT && !strchr(launch->words.items[0], '/');
        return cannot_start(launch, error, searched ? "command not found" : NULL, outcome);
    }
    const char *runtime, *scratch;
    if ((error = ls_find_runtime(&runtime, launch->arena)) ||
        (error = ls_scratch_create(&scratch, launch->arena)))
        return error;
    error = launch_in(scratch, runtime, launch, &plan, outcome);
    ls_scratch_remove(scratch);
    return error;
}
