#include "command/launch/installed.h"

#include <string.h>
#include <unistd.h>

const char *const ls_known_allocators[] = {"libjemalloc.dylib", "libtcmalloc_minimal.dylib",
                                           "libmimalloc.dylib", NULL};

/* dyld has no search path to speak of. These are Homebrew's and MacPorts' folders. */
const char *ls_installed_library(const char *name, struct ls_arena *arena)
{
    static const char *const folders[] = {"/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib"};
    for (size_t i = 0; !strchr(name, '/') && i < LS_COUNT_OF(folders); i++) {
        const char *path = ls_arena_format(arena, "%s/%s", folders[i], name);
        if (access(path, R_OK) == 0)
            return path;
    }
    return NULL;
}
