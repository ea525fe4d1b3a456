#include "command/launch/installed.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "command/base/paths.h"

const char *const ls_known_allocators[] = {"libjemalloc.so.2", "libtcmalloc_minimal.so.4",
                                           "libmimalloc.so.2", "libmimalloc.so.3", NULL};

static const char *if_in(const char *folder, const char *name, struct ls_arena *arena)
{
    const char *path = ls_arena_format(arena, "%s/%s", folder, name);
    return access(path, R_OK) == 0 && !ls_make_absolute(&path, arena) ? path : NULL;
}

/* The loader is asked for its folders only: an allocator cannot safely be loaded to find it. */
const char *ls_installed_library(const char *name, struct ls_arena *arena)
{
    if (strchr(name, '/'))
        return NULL;
    void *self = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size;
    Dl_serinfo *search = self && dlinfo(self, RTLD_DI_SERINFOSIZE, &size) == 0
                             ? ls_arena_alloc(arena, size.dls_size, 1)
                             : NULL;
    if (search)
        *search = size;
    unsigned count = search && dlinfo(self, RTLD_DI_SERINFO, search) == 0 ? search->dls_cnt : 0;
    const Dl_serpath *folders = count ? search->dls_serpath : NULL;
    const char *found = NULL;
    for (unsigned i = 0; !found && i < count; i++)
        found = if_in(folders[i].dls_name, name, arena);
    return found ? found : if_in("/usr/local/lib", name, arena);
}
