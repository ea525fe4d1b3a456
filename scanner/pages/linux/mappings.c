#include "scanner/pages/mappings.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "scanner/base/file.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/proc.h"
#include "scanner/pages/linux/pages.h"
#include "scanner/pages/linux/smaps.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern void *__curbrk __attribute__((weak));

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

enum ls_mapping_kind ls_mapping_kind_of(const char *name, bool shared)
{
    bool zeros = starts_with(name, "/dev/zero") || starts_with(name, "/anon_hugepage");
    bool in_memory = starts_with(name, "/dev/shm/") || starts_with(name, "/memfd:") ||
                     starts_with(name, "/secretmem") || starts_with(name, "anon_inode:[io_uring]");
    if (shared)
        return zeros || in_memory || !*name || starts_with(name, "/SYSV") ||
                       starts_with(name, "[anon_shmem:")
                   ? LS_MAPPING_SHARED_MEMORY
                   : LS_MAPPING_FOREIGN;
    if (!*name || zeros || starts_with(name, "[anon:"))
        return LS_MAPPING_ANONYMOUS;
    if (!strcmp(name, "[heap]"))
        return LS_MAPPING_BREAK;
    if (!strcmp(name, "[stack]"))
        return LS_MAPPING_MAIN_STACK;
    bool device = starts_with(name, "/dev/") && !in_memory;
    return *name == '/' && !device ? LS_MAPPING_FILE : LS_MAPPING_FOREIGN;
}

/* "START-END rwxp OFFSET DEVICE INODE NAME" */
static struct ls_mapping parse_line(const char *line)
{
    struct ls_mapping mapping = {.range.start = ls_proc_number(&line, 16)};
    line += *line == '-';
    mapping.range.end = ls_proc_number(&line, 16);
    const char *access = strnlen(line, 5) == 5 ? line + 1 : "---p";
    ls_proc_skip(&line, 4);
    mapping.name = line + strspn(line, " ");
    mapping.kind = ls_mapping_kind_of(mapping.name, access[3] == 's');
    /* Where pages can be written they can be read, whatever the program asked for. */
    mapping.readable = access[0] == 'r' || access[1] == 'w';
    mapping.writable = access[1] == 'w';
    mapping.executable = access[2] == 'x';
    return mapping;
}

/* The process's own folder is empty once its main thread has ended. */
static ls_error read_own(const char *name, struct ls_arena *arena, struct ls_bytes *text)
{
    char path[64];
    ls_format(path, sizeof path, "/proc/self/%s", name);
    ls_error error = ls_file_read(path, SIZE_MAX, arena, text);
    if (!error && text->size)
        return NULL;
    ls_format(path, sizeof path, "/proc/thread-self/%s", name);
    return ls_file_read(path, SIZE_MAX, arena, text);
}

/* The kernel's heap includes what the program mapped right after it, or took by a raw brk. */
static bool add_mapping(ls_mappings *mappings, struct ls_mapping mapping, uintptr_t heap_end,
                        struct ls_arena *arena)
{
    if (mapping.kind == LS_MAPPING_BREAK && heap_end < mapping.range.end) {
        struct ls_mapping heap = mapping;
        heap.range.end = mapping.range.start = ls_max(heap_end, mapping.range.start);
        if (heap.range.start < heap.range.end)
            LS_PUSH(arena, mappings, heap);
        mapping.kind = LS_MAPPING_ANONYMOUS;
        mapping.name = "";
    }
    return LS_PUSH(arena, mappings, mapping);
}

static ls_error parse(ls_mappings *mappings, struct ls_bytes text, uintptr_t heap_end,
                      struct ls_arena *arena)
{
    uintptr_t reached = 0;
    for (char *line = (char *)text.data, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        struct ls_mapping mapping = parse_line(line);
        /* Our own buffer grows during the reading, which can make the kernel repeat a range. */
        mapping.range.start = ls_max(mapping.range.start, reached);
        if (mapping.range.start < mapping.range.end &&
            add_mapping(mappings, mapping, heap_end, arena))
            reached = mapping.range.end;
    }
    return mappings->count ? NULL : "the kernel lists no mappings";
}

ls_error ls_mappings_read(ls_mappings *mappings, struct ls_arena *arena)
{
    struct ls_bytes text;
    ls_error error = read_own("maps", arena, &text);
    if (error)
        return ls_arena_format(arena, "cannot read /proc/self/maps: %s", error);
    return parse(mappings, text, ls_align_up((uintptr_t)__curbrk, ls_page_size()), arena);
}

ls_error ls_mappings_read_of(int process, ls_mappings *mappings, struct ls_arena *arena)
{
    struct ls_bytes text;
    const char *path = ls_arena_format(arena, "/proc/%d/maps", process);
    ls_error error = ls_file_read(path, SIZE_MAX, arena, &text);
    return error ? ls_arena_format(arena, "cannot read %s: %s", path, error)
                 : parse(mappings, text, UINTPTR_MAX, arena);
}

bool ls_is_shared_file(const struct ls_mapping *mapping)
{
    return mapping->kind == LS_MAPPING_FOREIGN && *mapping->name == '/' &&
           !starts_with(mapping->name, "/dev/");
}

static void note_wiped(void *wiped, const struct ls_usage *usage)
{
    *(bool *)wiped |= usage->is_wiped_on_fork;
}

bool ls_mappings_were_copied(const ls_mappings *original, struct ls_arena *arena)
{
    /* MADV_DONTFORK leaves a hole, which any advice fails on. This comes before the arena is used,
     * for that might grow into the hole. */
    LS_FOR_EACH (mapping, original)
        if (mapping->readable && mapping->kind != LS_MAPPING_FOREIGN &&
            ls_syscall(SYS_madvise, mapping->range.start, mapping->range.end - mapping->range.start,
                       MADV_NORMAL))
            return false;
    ls_mappings own = {0};
    if (ls_mappings_read(&own, arena))
        return false;
    bool has_empty_mapping = false;
    struct ls_pages pages;
    ls_pages_open(&pages, &own, arena);
    /* MADV_WIPEONFORK leaves a mapping with no page at all. Only then is it worth reading the
     * flags, for which the kernel walks every page of the process. */
    LS_FOR_EACH (mapping, &own) {
        struct ls_range start = {mapping->range.start, mapping->range.start + 1};
        if (mapping->kind != LS_MAPPING_FILE && mapping->kind != LS_MAPPING_FOREIGN &&
            mapping->readable && !has_empty_mapping && !ls_memory_owns(mapping->range))
            has_empty_mapping = pages.fd < 0 || (!ls_pages_resident(&pages, start) &&
                                                 !ls_pages_resident(&pages, mapping->range));
    }
    ls_pages_close(&pages);
    bool wiped = false;
    return !has_empty_mapping || (ls_smaps_each(0, note_wiped, &wiped) && !wiped);
}

bool ls_mappings_make_private(struct ls_range range)
{
    return ls_syscall(SYS_mmap, range.start, range.end - range.start, PROT_READ | PROT_WRITE,
                      MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                      0) == (long)range.start;
}

bool ls_is_readable(uintptr_t address)
{
    /* The kernel reads the mask before it rejects the request, so nothing changes. */
    uintptr_t word = ls_align_down(address, sizeof(uint64_t));
    return word && ls_syscall(SYS_rt_sigprocmask, -1, word, NULL, sizeof(uint64_t)) == -EINVAL;
}
