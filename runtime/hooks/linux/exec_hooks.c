/* The calls that start another program. One that never loads the runtime cannot say so itself. */
#include <spawn.h>
#include <stdarg.h>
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

#define EXECUTE_NAMED(name, call)                                     \
    ({                                                                \
        ls_tell_run_event(ls_system_pid(), LS_EVENT_EXEC, name);      \
        ls_standard_error_before_exec();                              \
        int result = (call);                                          \
        ls_tell_run_event(ls_system_pid(), LS_EVENT_EXEC_FAILED, ""); \
        result;                                                       \
    })
#define EXECUTE(function, path, ...) \
    EXECUTE_NAMED(name_of(path), LS_NEXT(function)(path, __VA_ARGS__))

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

LS_HOOK_EXPORT int execvpe(const char *name, char *const words[], char *const environment[])
{
    return EXECUTE(execvpe, name, words, environment);
}

LS_HOOK_EXPORT int fexecve(int fd, char *const words[], char *const environment[])
{
    return EXECUTE_NAMED("a program given by descriptor", LS_NEXT(fexecve)(fd, words, environment));
}

enum list_form { BY_PATH, BY_NAME, WITH_ENVIRONMENT };

/* A list cannot be passed on, so it is made a vector, on the stack as in the C library. */
static int execute_list(enum list_form form, const char *path, const char *first, va_list rest)
{
    size_t count = 1;
    va_list copy;
    va_copy(copy, rest);
    for (const char *word = first; word; word = va_arg(copy, const char *))
        count++;
    va_end(copy);
    char **words = __builtin_alloca(count * sizeof *words);
    words[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        words[i] = va_arg(rest, char *);
    if (form != WITH_ENVIRONMENT)
        return form == BY_NAME ? EXECUTE(execvp, path, words) : EXECUTE(execv, path, words);
    return EXECUTE(execve, path, words, va_arg(rest, char *const *));
}

#define LIST_HOOK(function, form)                                         \
    LS_HOOK_EXPORT int function(const char *path, const char *first, ...) \
    {                                                                     \
        va_list rest;                                                     \
        va_start(rest, first);                                            \
        int result = execute_list(form, path, first, rest);               \
        va_end(rest);                                                     \
        return result;                                                    \
    }

LIST_HOOK(execl, BY_PATH)
LIST_HOOK(execlp, BY_NAME)
LIST_HOOK(execle, WITH_ENVIRONMENT)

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
