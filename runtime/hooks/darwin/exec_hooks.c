/* The calls that start another program; libSystem's other ways all end in these two. dyld kills a
 * program that cannot take an inserted library, so such a one is started without leakscan. */
#include <errno.h>
#include <mach-o/dyld.h>
#include <spawn.h>

#include "runtime/hooks/darwin/interpose.h"
#include "runtime/life/run_news.h"
#include "scanner/base/file.h"
#include "scanner/image/image.h"
#include "scanner/image/insertion.h"
#include "scanner/protocol/run.h"

static bool refuses_runtime(const char *path, struct ls_arena *arena)
{
    struct ls_image own;
    struct ls_bytes file;
    if (ls_image_open_loaded(&own, _dyld_get_image_header(0), 0) || ls_file_map(path, &file))
        return false;
    const char *interpreter = ls_interpreter_of(file, arena);
    if (interpreter) {
        ls_file_unmap(&file);
        if (ls_file_map(interpreter, &file))
            return false;
    }
    bool refuses = ls_macho_obstacle(file, own.cpu).foreign;
    ls_file_unmap(&file);
    return refuses;
}

static char *const *environment_for(const char *path, char *const *environment,
                                    struct ls_arena *arena)
{
    int saved = errno;
    char *const *without =
        path && environment ? ls_without_insertion(environment, "libleakscan.dylib", arena) : NULL;
    if (without && refuses_runtime(path, arena))
        environment = without;
    errno = saved;
    return environment;
}

LS_INTERPOSE(int, execve, const char *path, char *const words[], char *const environment[])
{
    struct ls_arena arena = {0};
    ls_tell_run_event(ls_system_pid(), LS_EVENT_EXEC, path ? path : "");
    int result = real_execve(path, words, environment_for(path, environment, &arena));
    int error = errno;
    ls_tell_run_event(ls_system_pid(), LS_EVENT_EXEC_FAILED, "");
    ls_arena_release(&arena);
    errno = error;
    return result;
}

LS_INTERPOSE(int, posix_spawn, pid_t *child, const char *path,
             const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
             char *const words[], char *const environment[])
{
    struct ls_arena arena = {0};
    int error = real_posix_spawn(child, path, actions, attributes, words,
                                 environment_for(path, environment, &arena));
    ls_arena_release(&arena);
    if (!error && child)
        ls_tell_run_event(*child, LS_EVENT_SPAWNED, path);
    return error;
}
