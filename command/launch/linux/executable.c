/* Why Linux's loader would not preload the runtime into an executable. */
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "command/base/platform.h"
#include "scanner/base/file.h"
#include "scanner/image/elf_loading.h"
#include "scanner/libc/modules.h"

static const char *privilege(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (status.st_mode & S_ISUID && status.st_uid != getuid())
        return "is set-uid";
    if (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid())
        return "is set-gid";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return NULL;
}

static bool open_own_image(struct ls_image *image)
{
    struct ls_loaded_module module;
    return ls_module_at((uintptr_t)open_own_image, &module) &&
           !ls_image_open_loaded(image, (const void *)module.span.start, module.slide);
}

static struct ls_obstacle format_obstacle(struct ls_bytes file)
{
    static const char musl[] = "ld-musl";
    struct ls_image image, own;
    if (ls_image_open_file(&image, file) || image.format != LS_IMAGE_ELF || !open_own_image(&own))
        return (struct ls_obstacle){0};
    if (image.word_size != own.word_size || strcmp(image.cpu, own.cpu) != 0)
        return (struct ls_obstacle){"is built for another architecture", true};
    struct ls_bytes loader = ls_elf_interpreter(&image);
    if (!loader.size)
        return (struct ls_obstacle){"is statically linked", false};
    if (memmem(loader.data, loader.size, musl, strlen(musl)))
        return (struct ls_obstacle){"is built for another C library", true};
    return (struct ls_obstacle){0};
}

struct ls_obstacle ls_executable_obstacle(const char *path)
{
    struct ls_obstacle obstacle = {0};
    struct ls_bytes file;
    if (!ls_file_map(path, &file)) {
        obstacle = format_obstacle(file);
        ls_file_unmap(&file);
    }
    if (!obstacle.reason)
        obstacle.reason = privilege(path);
    return obstacle;
}
