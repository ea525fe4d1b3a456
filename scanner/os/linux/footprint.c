/* The figures come from smaps, which a process can always read of itself. The page map, or mincore
 * once setuid has closed that, only says where in a mapping they lie. */
#include "scanner/os/footprint.h"

#include <fcntl.h>
#include <string.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/emulator.h"
#include "scanner/os/linux/proc.h"
#include "scanner/os/mappings.h"

#define ENTRY_EXCLUSIVE (1ULL << 56)

enum figure { RESIDENT, PROPORTIONAL, SHARED, ANONYMOUS, SWAPPED, FIGURE_COUNT };

struct usage {
    struct ls_range range;
    uint64_t bytes[FIGURE_COUNT];
};

struct meter {
    struct ls_footprint *footprint;
    struct ls_arena *arena;
    struct ls_pages pages;
    struct usage usage;
    /* Of the mapping at hand. */
    ls_ranges present, private, shared, swapped;
};

static void add_present(void *context, struct ls_range range)
{
    struct meter *meter = context;
    ls_ranges_add(&meter->present, meter->arena, range);
}

static void add_if_absent(void *context, struct ls_range range)
{
    struct meter *meter = context;
    ls_ranges_add_outside(&meter->swapped, meter->arena, &meter->present, range);
}

static void tell_shared_from_private(struct meter *meter, struct ls_range range)
{
    uint64_t entries[1024];
    size_t page = ls_kernel_page_size();
    while (range.start < range.end) {
        size_t wanted = ls_min((range.end - range.start) / page, LS_COUNT_OF(entries));
        long got = ls_syscall(SYS_pread64, meter->pages.fd, entries, wanted * sizeof *entries,
                              range.start / page * sizeof *entries);
        if (got < (long)sizeof *entries)
            return;
        for (size_t i = 0; i < (size_t)got / sizeof *entries; i++, range.start += page)
            ls_ranges_add(entries[i] & ENTRY_EXCLUSIVE ? &meter->private : &meter->shared,
                          meter->arena, (struct ls_range){range.start, range.start + page});
    }
}

static void spread(struct meter *meter, enum ls_page_state state, const ls_ranges *pages,
                   uint64_t bytes, uint64_t own_share)
{
    ls_ranges whole = {&meter->usage.range, 1, 1};
    if (!bytes)
        return;
    if (!pages->count)
        pages = state != LS_PAGE_SWAPPED && meter->present.count ? &meter->present : &whole;
    uint64_t size = 0;
    LS_FOR_EACH (range, pages)
        size += range->end - range->start;
    LS_FOR_EACH (range, pages)
        LS_PUSH(meter->arena, &meter->footprint->runs[state],
                (struct ls_page_run){*range, (double)bytes / (double)size,
                                     (double)own_share / (double)bytes});
}

static void locate(struct meter *meter)
{
    struct ls_range range = meter->usage.range;
    const uint64_t *bytes = meter->usage.bytes;
    uint64_t private = bytes[RESIDENT] - ls_min(bytes[SHARED], bytes[RESIDENT]);
    meter->present.count = meter->private.count = meter->shared.count = meter->swapped.count = 0;
    /* A file's mapping has one cause, so it does not matter which of its pages are there. */
    if (!bytes[ANONYMOUS] || bytes[RESIDENT] == range.end - range.start)
        add_present(meter, bytes[RESIDENT] ? range : (struct ls_range){0});
    else if (!ls_pages_each_resident(&meter->pages, range, add_present, meter))
        meter->footprint->estimated = true;
    if (bytes[ANONYMOUS] && private && bytes[SHARED] && meter->pages.fd >= 0)
        LS_FOR_EACH (run, &meter->present)
            tell_shared_from_private(meter, *run);
    if (bytes[SWAPPED])
        ls_pages_written(&meter->pages, range, add_if_absent, meter);

    spread(meter, LS_PAGE_PRIVATE, &meter->private, private, private);
    spread(meter, LS_PAGE_SHARED, &meter->shared, bytes[RESIDENT] - private,
           bytes[PROPORTIONAL] - ls_min(private, bytes[PROPORTIONAL]));
    spread(meter, LS_PAGE_SWAPPED, &meter->swapped, bytes[SWAPPED], bytes[SWAPPED]);
}

/* "START-END ..." begins a mapping, and lines such as "Rss:  12 kB" follow. */
static void read_line(struct meter *meter, const char *line)
{
    static const struct {
        const char *label;
        enum figure figure;
    } labels[] = {{"Rss:", RESIDENT},        {"Pss:", PROPORTIONAL},    {"Shared_Clean:", SHARED},
                  {"Shared_Dirty:", SHARED}, {"Anonymous:", ANONYMOUS}, {"Swap:", SWAPPED}};
    if (*line < 'A' || *line > 'Z') {
        uintptr_t start = ls_proc_number(&line, 16), reached = meter->usage.range.end;
        line += *line == '-';
        locate(meter);
        /* The kernel repeats a mapping that grows while it is read. */
        uintptr_t end = ls_max(ls_proc_number(&line, 16), reached);
        meter->usage = (struct usage){.range = {ls_max(start, reached), end}};
        return;
    }
    uint64_t size = meter->usage.range.end - meter->usage.range.start;
    for (size_t i = 0; i < LS_COUNT_OF(labels); i++) {
        size_t length = strlen(labels[i].label);
        if (strncmp(line, labels[i].label, length) != 0)
            continue;
        line += length;
        meter->usage.bytes[labels[i].figure] += ls_min(ls_proc_number(&line, 10) << 10, size);
        return;
    }
}

/* The text of a large process would itself be megabytes, so only the start of a line is kept. */
static bool read_lines(struct meter *meter, int fd)
{
    char text[8192], line[64];
    size_t length = 0;
    long got;
    while ((got = ls_system_read(fd, text, sizeof text)) > 0) {
        for (long at = 0; at < got; at++) {
            if (text[at] != '\n') {
                line[length] = text[at];
                length += length + 1 < sizeof line;
                continue;
            }
            line[length] = '\0';
            length = 0;
            read_line(meter, line);
        }
    }
    locate(meter);
    return got == 0;
}

static int open_file_of(int process, const char *name)
{
    char path[64];
    if (process)
        ls_format(path, sizeof path, "/proc/%d/%s", process, name);
    else
        ls_format(path, sizeof path, "/proc/thread-self/%s", name);
    return ls_system_open(path, O_RDONLY, 0);
}

void ls_footprint_read(struct ls_footprint *footprint, int process, struct ls_arena *arena)
{
    *footprint = (struct ls_footprint){0};
    int fd = open_file_of(process, "smaps");
    if (fd < 0)
        return;
    struct meter meter = {.footprint = footprint, .arena = arena};
    if (process)
        meter.pages = (struct ls_pages){.fd = open_file_of(process, "pagemap")};
    else
        ls_pages_open(&meter.pages, &(ls_mappings){0}, arena);
    /* Without its page map, the questions would be answered for this process and not for that. */
    if ((process && meter.pages.fd < 0) || !read_lines(&meter, fd))
        *footprint = (struct ls_footprint){0};
    ls_pages_close(&meter.pages);
    ls_system_close(fd);
}
