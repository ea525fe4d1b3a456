#include "command/base/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/platform.h"
#include "scanner/base/error.h"
#include "scanner/base/output.h"

ls_error ls_scratch_create(const char **folder, struct ls_arena *arena)
{
    /* TMPDIR is often closed to other users, so it does not come first. */
    const char *parents[] = {"/tmp", getenv("TMPDIR"), "/var/tmp", "/dev/shm"};
    for (size_t at = 0; at < LS_COUNT_OF(parents); at++) {
        char path[LS_PATH_MAX];
        if (!parents[at] || parents[at][0] != '/' || strpbrk(parents[at], ls_preload_specials))
            continue;
        ls_format(path, sizeof path, "%s/leakscan-XXXXXX", parents[at]);
        if (mkdtemp(path)) {
            chmod(path, S_IRWXU | S_IXGRP | S_IXOTH);
            *folder = ls_arena_text(arena, path, strlen(path));
            return NULL;
        }
    }
    return ls_arena_format(arena, "cannot make a temporary folder: %s; set TMPDIR",
                           strerror(errno));
}

ls_error ls_scratch_secret_path(const char *folder, const char **path, struct ls_arena *arena)
{
    unsigned long long secret[2];
    if (getentropy(secret, sizeof secret) != 0)
        return ls_error_from(errno);
    *path = ls_arena_format(arena, "%s/%016llx%016llx", folder, secret[0], secret[1]);
    return NULL;
}

void ls_scratch_remove(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(folder);
}
