/* Finds the `leakscan` command. */
#include <string.h>

#include "runtime/ask/naming.h"
#include "runtime/ask/run.h"
#include "runtime/options/settings.h"
#include "runtime/stacks/modules.h"
#include "runtime/task/task.h"
#include "scanner/base/system.h"

static const char *if_present(struct ls_arena *arena, const char *folder, size_t length,
                              const char *rest)
{
    const char *path = ls_arena_format(arena, "%.*s%s/leakscan", (int)length, folder, rest);
    struct ls_file_status status;
    return *path == '/' && ls_system_path_status(path, &status) == 0 &&
                   status.kind != LS_FILE_DIRECTORY
               ? path
               : NULL;
}

static const char *beside_runtime(struct ls_arena *arena)
{
    struct ls_loaded_module own;
    uint32_t id =
        ls_module_at((uintptr_t)beside_runtime, &own) && *own.path ? ls_module_id(&own) : 0;
    const char *path = id ? ls_known_module(id)->path : "";
    const char *slash = strrchr(path, '/');
    if (!slash)
        return NULL;
    const char *installed =
        if_present(arena, path, (size_t)(slash - path), "/" LEAKSCAN_BIN_FROM_LIB);
    return installed ? installed : if_present(arena, path, (size_t)(slash - path), "/../bin");
}

static const char *on_search_path(struct ls_arena *arena, const char *folders)
{
    const char *found = NULL;
    for (size_t length; !found && *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        found = length ? if_present(arena, folders, length, "") : NULL;
    }
    return found;
}

/* A runtime that is linked into the program has no folder of its own. */
struct ls_command ls_find_command(struct ls_arena *arena)
{
    const char *path =
        *ls_settings.options.command ? ls_settings.options.command : beside_runtime(arena);
    if (!path)
        path = on_search_path(arena, ls_settings.search_path);
    if (!path)
        path = on_search_path(arena, LEAKSCAN_INSTALLED_BIN);
    return (struct ls_command){path ? path : "", (int)ls_settings.options.command_timeout_ms,
                               ls_task_may_start_processes(),
                               *ls_settings.options.command ? NULL : ls_run.mailbox};
}
