/* The calls that start another program. One that never loads the runtime cannot say so itself. */
#include <spawn.h>
#include <unistd.h>

#include "hook_support.h"
#include "runtime/life/run_news.h"
#include "runtime/output/standard_error.h"
#include "runtime/stacks/own_stack.h"
#include "scanner/pages/mappings.h"
#include "scanner/protocol/run.h"

/* The kernel answers a path that it cannot read with an error, so we must not fault on one. */
static const char *name_of(const char *volatile path)
{
    for (size_t at = 0; at < LS_PATH_MAX; at++) {
        uintptr_t address = (uintptr_t)path + at;
        if ((!at || address % LS_SMALLEST_PAGE == 0) && !ls_is_readable(address))
            break;
        if (!path[at])
            return path;
    }
    return "";
}

#define EXECUTE(function, path, ...)                                      \
    ({                                                                    \
        ls_tell_run_event(ls_system_pid(), LS_EVENT_EXEC, name_of(path)); \
        ls_standard_error_before_exec();                                  \
        int result = LS_NEXT(function)(path, __VA_ARGS__);                \
        ls_tell_run_event(ls_system_pid(), LS_EVENT_EXEC_FAILED, "");     \
        result;                                                           \
    })

LS_HOOK_EXPORT int execve(const char *path, char *const words[], char *const environment[])
{
    return EXECUTE(execve, path, words, environment);
}

LS_HOOK_EXPORT int execv(const char *path, char *const words[])
{
    return EXECUTE(execv, path, words);
}

LS_HOOK_EXPORT int execvp(const char *name, char *const words[])
{
    return EXECUTE(execvp, name, words);
}

static int spawned(int error, const pid_t *child, const char *program)
{
    if (!error && child)
        ls_tell_run_event(*child, LS_EVENT_SPAWNED, program);
    return error;
}

#define SPAWN_HOOK(function)                                                                       \
    LS_HOOK_EXPORT int function(                                                                   \
        pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,              \
        const posix_spawnattr_t *attributes, char *const words[], char *const environment[])       \
    {                                                                                              \
        return spawned(LS_NEXT(function)(child, program, actions, attributes, words, environment), \
                       child, program);                                                            \
    }

SPAWN_HOOK(posix_spawn)
SPAWN_HOOK(posix_spawnp)
