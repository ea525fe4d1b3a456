/* Why Linux's loader would not preload the runtime into an executable. */
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "command/base/platform.h"
#include "scanner/base/file.h"

/* The linker's name for the command's own ELF header. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start");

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

static bool holds(struct ls_bytes file, uint64_t offset, uint64_t size)
{
    return offset <= file.size && size <= file.size - offset;
}

static struct ls_obstacle loader_obstacle(struct ls_bytes file, const ElfW(Ehdr) * header)
{
    static const char musl[] = "ld-musl";
    ElfW(Phdr) segment;
    if (!holds(file, header->e_phoff, header->e_phnum * sizeof segment))
        return (struct ls_obstacle){0};
    for (size_t at = 0; at < header->e_phnum; at++) {
        memcpy(&segment, file.data + header->e_phoff + at * sizeof segment, sizeof segment);
        if (segment.p_type != PT_INTERP)
            continue;
        if (holds(file, segment.p_offset, segment.p_filesz) &&
            memmem(file.data + segment.p_offset, segment.p_filesz, musl, strlen(musl)))
            return (struct ls_obstacle){"is built for another C library", true};
        return (struct ls_obstacle){0};
    }
    return (struct ls_obstacle){"is statically linked", false};
}

static struct ls_obstacle format_obstacle(struct ls_bytes file)
{
    ElfW(Ehdr) header;
    if (file.size < sizeof header || memcmp(file.data, ELFMAG, SELFMAG) != 0)
        return (struct ls_obstacle){0};
    memcpy(&header, file.data, sizeof header);
    if (header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
        header.e_machine != own_header.e_machine)
        return (struct ls_obstacle){"is built for another architecture", true};
    return loader_obstacle(file, &header);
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
