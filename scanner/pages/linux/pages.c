/* Which pages hold anything, by the best means that the kernel offers: the scan request of
 * Linux 6.7, the page map, or mincore. */
#include <fcntl.h>
#include <string.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/emulator.h"
#include "scanner/os/linux/proc.h"
#include "scanner/os/linux/sandbox.h"
#include "scanner/pages/linux/page_scan.h"
#include "scanner/pages/linux/pages.h"
#include "scanner/pages/mappings.h"

#define ENTRY_PRESENT (1ULL << 63)
#define ENTRY_SWAPPED (1ULL << 62)
#define ENTRY_FILE (1ULL << 61)
#define ENTRY_GUARD (1ULL << 58)

/* Joins pages into runs, and cuts the runs to the range that was asked about. */
struct runs {
    struct ls_range wanted, open;
    ls_range_fn *visit;
    void *context;
};

static void end_run(struct runs *runs)
{
    struct ls_range part = {ls_max(runs->open.start, runs->wanted.start),
                            ls_min(runs->open.end, runs->wanted.end)};
    if (part.start < part.end)
        runs->visit(runs->context, part);
    runs->open = (struct ls_range){0};
}

static void extend_run(struct runs *runs, uintptr_t start, uintptr_t end)
{
    if (runs->open.end != start) {
        end_run(runs);
        runs->open.start = start;
    }
    runs->open.end = end;
}

static void add_to_run(void *runs, struct ls_range range)
{
    extend_run(runs, range.start, range.end);
}

static struct ls_range whole_pages(struct ls_range range)
{
    return (struct ls_range){ls_align_down(range.start, ls_page_size()),
                             ls_align_up(range.end, ls_page_size())};
}

/* Each of the three advances `rest->start` as far as it gets. */

static void ask_by_scan(int fd, struct ls_range *rest, uint64_t any_of, uint64_t none_of,
                        struct runs *runs)
{
    struct ls_page_query query = {.any_of = any_of, .none_of = none_of};
    rest->start = ls_scan_pages(fd, *rest, query, add_to_run, runs);
    query.none_of &= ~(uint64_t)LS_PAGE_IS_GUARD;
    if (query.none_of != none_of)
        rest->start = ls_scan_pages(fd, *rest, query, add_to_run, runs);
}

static void ask_by_entries(int fd, struct ls_range *rest, bool written, struct runs *runs)
{
    uint64_t entries[2048];
    size_t page = ls_kernel_page_size();
    while (rest->start < rest->end) {
        size_t wanted = ls_min((rest->end - rest->start) / page, LS_COUNT_OF(entries));
        long got = ls_syscall(SYS_pread64, fd, entries, wanted * sizeof *entries,
                              rest->start / page * sizeof *entries);
        if (got < (long)sizeof *entries)
            return;
        for (size_t i = 0; i < (size_t)got / sizeof *entries; i++, rest->start += page)
            if (written ? (entries[i] & (ENTRY_PRESENT | ENTRY_SWAPPED)) &&
                              !(entries[i] & (ENTRY_FILE | ENTRY_GUARD))
                        : entries[i] & ENTRY_PRESENT)
                extend_run(runs, rest->start, rest->start + page);
    }
}

static void ask_by_mincore(struct ls_range *rest, struct runs *runs)
{
    uint8_t present[1024];
    size_t page = ls_kernel_page_size();
    while (rest->start < rest->end) {
        size_t count = ls_min((rest->end - rest->start) / page, sizeof present);
        if (ls_syscall(SYS_mincore, rest->start, count * page, present) != 0)
            return;
        for (size_t i = 0; i < count; i++, rest->start += page)
            if (present[i] & 1)
                extend_run(runs, rest->start, rest->start + page);
    }
}

bool ls_pages_in_memory(struct ls_range range, ls_range_fn *visit, void *context)
{
    struct runs runs = {range, {0}, visit, context};
    struct ls_range rest = whole_pages(range);
    ask_by_mincore(&rest, &runs);
    end_run(&runs);
    return rest.start >= rest.end;
}

/* Gives false if the kernel would not answer for all of the range. */
static bool ask(const struct ls_pages *pages, bool written, struct runs *runs)
{
    struct ls_range rest = whole_pages(runs->wanted);
    if (pages->fd >= 0) {
        ask_by_scan(pages->fd, &rest, LS_PAGE_IS_PRESENT | (written ? LS_PAGE_IS_SWAPPED : 0),
                    LS_PAGE_IS_ZERO | (written ? LS_PAGE_IS_FILE | LS_PAGE_IS_GUARD : 0), runs);
        ask_by_entries(pages->fd, &rest, written, runs);
    }
    /* mincore cannot tell a page that is swapped out from one that was never used. */
    if (pages->has_mincore && (!written || !pages->may_be_swapped))
        ask_by_mincore(&rest, runs);
    if (written && rest.start < rest.end)
        extend_run(runs, rest.start, rest.end);
    end_run(runs);
    return rest.start >= rest.end;
}

void ls_pages_written(void *source, struct ls_range range, ls_range_fn *visit, void *context)
{
    const struct ls_pages *pages = source;
    struct runs runs = {range, {0}, visit, context};
    /* Shared memory holds data whether or not this process has its pages mapped. */
    if (ls_ranges_overlap(&pages->shared, range))
        visit(context, range);
    else if (!ls_ranges_cover(&pages->unwritten, range))
        ask(pages, true, &runs);
}

bool ls_pages_each_guard(const struct ls_pages *pages, struct ls_range range, ls_range_fn *visit,
                         void *context)
{
    struct runs runs = {range, {0}, visit, context};
    struct ls_range rest = whole_pages(range);
    if (pages->fd >= 0)
        ask_by_scan(pages->fd, &rest, LS_PAGE_IS_GUARD, 0, &runs);
    end_run(&runs);
    return rest.start >= rest.end || !ls_kernel_is_at_least(6, 13);
}

bool ls_pages_each_resident(const struct ls_pages *pages, struct ls_range range, ls_range_fn *visit,
                            void *context)
{
    return ask(pages, false, &(struct runs){whole_pages(range), {0}, visit, context});
}

static void count_bytes(void *context, struct ls_range range)
{
    *(uint64_t *)context += range.end - range.start;
}

uint64_t ls_pages_resident(const struct ls_pages *pages, struct ls_range range)
{
    uint64_t bytes = 0;
    ls_pages_each_resident(pages, range, count_bytes, &bytes);
    return bytes;
}

/* gVisor calls every page resident. */
static bool mincore_is_of_use(void)
{
    if (!ls_call_is_survivable(SYS_mincore, -1))
        return false;
    uint8_t present[64] = {1};
    void *untouched = ls_system_map(ls_page_size(), false);
    if (untouched) {
        ls_syscall(SYS_mincore, untouched, ls_kernel_page_size(), present);
        ls_system_unmap(untouched, ls_page_size());
    }
    return !(*present & 1);
}

void ls_pages_open(struct ls_pages *pages, const ls_mappings *mappings, struct ls_arena *arena)
{
    *pages = (struct ls_pages){.fd = ls_system_open("/proc/thread-self/pagemap", O_RDONLY, 0)};
    LS_FOR_EACH (mapping, mappings)
        if (mapping->kind == LS_MAPPING_SHARED_MEMORY || ls_is_shared_file(mapping))
            ls_ranges_add(&pages->shared, arena, mapping->range);
    if (pages->fd >= 0 && !pages->shared.count)
        return;
    char text[4096];
    pages->may_be_swapped =
        ls_proc_read(text, sizeof text, "/proc/meminfo") <= 0 ||
        ls_proc_figure(text, "SwapTotal:", 0) != ls_proc_figure(text, "SwapFree:", 0);
    pages->has_mincore = mincore_is_of_use();
}

void ls_pages_close(struct ls_pages *pages)
{
    if (pages->fd >= 0)
        ls_system_close(pages->fd);
    pages->fd = -1;
}
