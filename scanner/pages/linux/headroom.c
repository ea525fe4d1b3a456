#include "scanner/pages/headroom.h"

#include <fcntl.h>
#include <string.h>

#include "scanner/base/file.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/proc.h"
#include "scanner/pages/linux/smaps.h"

enum { LONGEST_TEXT = 8192 };

/* The two versions of control groups. */
static const struct version {
    const char *controller, *mount, *limit, *usage, *reclaimable;
} versions[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_inactive_file "},
};

static const char *text_of(int fd, struct ls_arena *arena)
{
    struct ls_bytes text;
    if (fd < 0)
        return "";
    ls_error error = ls_file_read_fd(fd, LONGEST_TEXT, arena, &text);
    ls_system_close(fd);
    return error ? "" : (const char *)text.data;
}

static const char *group_file(const char *group, const char *name, struct ls_arena *arena)
{
    return text_of(ls_system_open(ls_arena_format(arena, "%s/%s", group, name), O_RDONLY, 0),
                   arena);
}

static bool group_has_room(const struct version *version, const char *group, uint64_t bytes,
                           struct ls_arena *arena)
{
    const char *text = group_file(group, version->limit, arena);
    uint64_t limit = ls_proc_number(&text, 10); /* 0 for "max". */
    if (!limit)
        return true;
    text = group_file(group, version->usage, arena);
    uint64_t wanted = ls_proc_number(&text, 10) + bytes;
    return wanted <= limit ||
           wanted - limit <=
               ls_proc_figure(group_file(group, "memory.stat", arena), version->reclaimable, 0);
}

/* In a container the mount begins further down, so that the longer paths do not exist. */
static bool groups_have_room(const struct version *version, const char *membership, uint64_t bytes,
                             struct ls_arena *arena)
{
    const char *path = strstr(membership, version->controller);
    if (!path)
        return true;
    path += strlen(version->controller);
    for (int length = (int)strcspn(path, "\n"); length >= 0; length--)
        if ((path[length] == '/' || path[length] == '\n') &&
            !group_has_room(version, ls_arena_format(arena, "%s%.*s", version->mount, length, path),
                            bytes, arena))
            return false;
    return true;
}

bool ls_has_room_for_copy(int process)
{
    struct ls_arena arena = {0};
    const char *status = text_of(ls_open_process_file(process, "status"), &arena);
    uint64_t bytes = (ls_proc_figure(status, "RssAnon:", 0) + ls_proc_figure(status, "VmPTE:", 0))
                     << 10;
    const char *machine = text_of(ls_system_open("/proc/meminfo", O_RDONLY, 0), &arena);
    bool has_room = bytes >> 10 <= ls_proc_figure(machine, "MemAvailable:", UINT64_MAX);
    const char *membership = text_of(ls_open_process_file(process, "cgroup"), &arena);
    for (size_t i = 0; has_room && i < LS_COUNT_OF(versions); i++)
        has_room = groups_have_room(&versions[i], membership, bytes, &arena);
    ls_arena_release(&arena);
    return has_room;
}

void ls_offer_to_oom_killer(int copy)
{
    static const char highest[] = "1000";
    char path[64];
    ls_format(path, sizeof path, "/proc/%d/oom_score_adj", copy);
    int fd = ls_system_open(copy ? path : "/proc/self/oom_score_adj", O_WRONLY, 0);
    if (fd >= 0) {
        ls_system_write(fd, highest, sizeof highest - 1);
        ls_system_close(fd);
    }
}
