/* Reading a hole in shared memory allocates its page for good, and the page map knows only the
 * pages that this process has touched. So this rests on mincore, where that tells the truth. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/pages/linux/pages.h"
#include "scanner/pages/linux/probe.h"
#include "scanner/pages/linux/smaps.h"

enum {
    /* Filling the holes of so little does no harm. */
    SMALL_MAPPING = 1 << 20,
    MOST_FILE_BYTES = 64 << 20,
    SWAP_POLLS = 2000,
    SWAP_POLL_US = 1000,
};

static bool is_named(const struct ls_mapping *mapping, const char *prefix)
{
    return !strncmp(mapping->name, prefix, strlen(prefix));
}

bool ls_mapping_is_secret(const struct ls_mapping *mapping)
{
    return is_named(mapping, "/secretmem");
}

bool ls_mapping_is_kernels(const struct ls_mapping *mapping)
{
    return is_named(mapping, "anon_inode:");
}

static void count_bytes(void *sum, struct ls_range range)
{
    *(uint64_t *)sum += range.end - range.start;
}

static uint64_t bytes_in_memory(struct ls_range range)
{
    uint64_t bytes = 0;
    ls_pages_in_memory(range, count_bytes, &bytes);
    return bytes;
}

/* The kernel answers this for the real user and group. */
static bool could_write(const char *path)
{
    return ls_syscall(SYS_getuid) == ls_system_user() &&
           ls_syscall(SYS_getgid) == ls_syscall(SYS_getegid) &&
           !ls_syscall(SYS_faccessat, AT_FDCWD, path, W_OK);
}

/* To a process that could not write the file, mincore calls every page resident. Memory without a
 * name is writable by all who have it. Where the name is gone, a hole shows that mincore is true.
 */
static bool mincore_is_true(const struct ls_readable *readable, const struct ls_mapping *mapping)
{
    bool is_foreign = mapping->kind == LS_MAPPING_FOREIGN;
    bool has_owner = is_named(mapping, "/dev/shm/") || ls_mapping_is_secret(mapping) || is_foreign;
    struct ls_range range = mapping->range;
    return readable->pages->has_mincore &&
           (!has_owner || ls_system_user() == 0 || could_write(mapping->name) ||
            (!is_foreign && bytes_in_memory(range) < range.end - range.start));
}

/* The advice reads just the pages that were swapped out, after which mincore sees them. */
static bool bring_back(struct ls_range range, uint64_t swapped)
{
    uint64_t wanted = bytes_in_memory(range) + swapped, before = 0;
    for (int polls = 0; polls < SWAP_POLLS; polls++) {
        ls_syscall(SYS_madvise, range.start, range.end - range.start, MADV_WILLNEED);
        ls_system_sleep_us(SWAP_POLL_US);
        uint64_t now = bytes_in_memory(range);
        /* A page that is both in memory and in swap was counted twice. */
        if (now >= wanted || (now == before && now >= swapped && polls >= SWAP_POLLS / 20))
            return true;
        before = now;
    }
    return false;
}

static void add_memory(struct ls_readable *readable, const struct ls_mapping *mapping,
                       const struct ls_usage *usage)
{
    struct ls_range range = mapping->range;
    bool is_ring = ls_mapping_is_kernels(mapping); /* It has no holes. */
    bool is_whole = true;
    if (usage->has_pager) {
        is_whole = readable->pages->fd >= 0 &&
                   ls_pages_each_resident(readable->pages, range, ls_add_unless_guarded, readable);
    } else if (!is_ring && mincore_is_true(readable, mapping)) {
        is_whole = !usage->swapped || bring_back(range, usage->swapped);
        is_whole &= ls_pages_in_memory(range, ls_add_unless_guarded, readable);
    } else if (is_ring || range.end - range.start <= SMALL_MAPPING) {
        ls_add_by_probing(readable, range);
    } else if (usage->resident == range.end - range.start) {
        ls_add_unless_guarded(readable, range);
    } else {
        is_whole = !usage->swapped && !readable->was_forked &&
                   (!usage->resident || readable->pages->fd >= 0);
        if (readable->pages->fd >= 0)
            ls_pages_each_resident(readable->pages, range, ls_add_unless_guarded, readable);
    }
    if (!is_whole)
        readable->doubt = ls_arena_format(
            readable->arena,
            "the system does not say which pages of the shared memory %s are in use",
            mapping->name);
}

struct file_reader {
    struct ls_readable *readable;
    const struct ls_mapping *mapping;
    size_t room;
};

/* Pages that have gone to the disk are brought back, up to a limit. A device's are not. */
static void add_registered(void *context, struct ls_range range)
{
    struct file_reader *reader = context;
    size_t fetched =
        ls_is_shared_file(reader->mapping) ? ls_min(range.end - range.start, reader->room) : 0;
    reader->room -= fetched;
    if (fetched)
        ls_add_by_probing(reader->readable, (struct ls_range){range.start, range.start + fetched});
    range.start += fetched;
    if (range.start < range.end)
        ls_pages_each_resident(reader->readable->pages, range, ls_add_by_probing, reader->readable);
    if (range.start < range.end && mincore_is_true(reader->readable, reader->mapping))
        ls_pages_in_memory(range, ls_add_by_probing, reader->readable);
}

struct usages {
    struct ls_readable *readable;
    bool are_read;
    LS_VECTOR(struct ls_usage) list;
};

static void note_usage(void *context, const struct ls_usage *usage)
{
    struct usages *usages = context;
    if (ls_ranges_overlap(&usages->readable->pages->shared, usage->range))
        LS_PUSH(usages->readable->arena, &usages->list, *usage);
}

/* smaps is slow, so it is read only if there is a doubt for it to settle. */
static struct ls_usage usage_of(struct usages *usages, const struct ls_mapping *mapping)
{
    const struct ls_readable *readable = usages->readable;
    if (!usages->are_read && (readable->has_pager || readable->pages->may_be_swapped ||
                              (mapping->range.end - mapping->range.start > SMALL_MAPPING &&
                               !mincore_is_true(readable, mapping))))
        usages->are_read = ls_smaps_each(0, note_usage, usages);
    LS_FOR_EACH (usage, &usages->list)
        if (ls_range_has(usage->range, mapping->range.start))
            return *usage;
    return (struct ls_usage){0};
}

void ls_readable_add_shared(struct ls_readable *readable, const ls_ranges *registered,
                            const ls_ranges *ignored)
{
    struct usages usages = {.readable = readable};
    struct file_reader reader = {readable, NULL, MOST_FILE_BYTES};
    LS_FOR_EACH (mapping, readable->mappings) {
        if (!mapping->readable || ls_ranges_overlap(ignored, mapping->range))
            continue;
        reader.mapping = mapping;
        if (mapping->kind == LS_MAPPING_FOREIGN) {
            ls_ranges_inside(registered, mapping->range, add_registered, &reader);
        } else if (mapping->kind == LS_MAPPING_SHARED_MEMORY) {
            struct ls_usage usage = usage_of(&usages, mapping);
            add_memory(readable, mapping, &usage);
        }
    }
    ls_ranges_sort(&readable->ranges);
}
