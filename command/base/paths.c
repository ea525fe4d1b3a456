#include "command/base/paths.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/platform.h"
#include "scanner/names/function_names.h"

ls_error ls_make_absolute(const char **path, struct ls_arena *arena)
{
    char here[PATH_MAX];
    if (**path == '/')
        return NULL;
    if (!getcwd(here, sizeof here))
        return ls_arena_format(arena, "cannot find the working directory: %s", strerror(errno));
    *path = ls_arena_format(arena, "%s/%s", here[1] ? here : "", *path);
    return NULL;
}

const char *ls_folder_of(const char *path, struct ls_arena *arena)
{
    size_t length = (size_t)(ls_file_name(path) - path);
    return length > 1 ? ls_arena_text(arena, path, length - 1) : "/";
}

ls_error ls_find_runtime(const char **path, struct ls_arena *arena)
{
    /* An installation, then the build tree. */
    static const char *const folders[] = {LEAKSCAN_BIN_TO_LIB, "../lib"};
    const char *command = ls_own_executable(arena);
    if (!command)
        return "cannot find the runtime: the command's own path is unknown";
    for (size_t at = 0; at < LS_COUNT_OF(folders); at++) {
        char resolved[PATH_MAX];
        const char *folder =
            ls_arena_format(arena, "%s/%s", ls_folder_of(command, arena), folders[at]);
        *path = ls_arena_format(arena, "%s/%s", realpath(folder, resolved) ? resolved : folder,
                                ls_runtime_file_name);
        if (access(*path, R_OK) == 0)
            return NULL;
    }
    return ls_arena_format(arena, "cannot find the runtime: %s is missing or unreadable", *path);
}

static bool folder_status(const char *path, struct stat *status, struct ls_arena *arena)
{
    return !ls_make_absolute(&path, arena) && stat(ls_folder_of(path, arena), status) == 0;
}

bool ls_would_replace(const char *first, const char *second, struct ls_arena *arena)
{
    struct stat one, other;
    if (!first || !second || !strcmp(first, "-") || !strcmp(second, "-") ||
        (stat(first, &one) == 0 && !S_ISREG(one.st_mode)))
        return false;
    return !strcmp(ls_file_name(first), ls_file_name(second)) &&
           folder_status(first, &one, arena) && folder_status(second, &other, arena) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}
