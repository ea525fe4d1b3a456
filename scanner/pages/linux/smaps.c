#include "scanner/pages/linux/smaps.h"

#include <fcntl.h>
#include <string.h>

#include "scanner/base/output.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/proc.h"

struct reader {
    struct ls_usage usage;
    ls_usage_fn *visit;
    void *context;
};

int ls_open_process_file(int process, const char *name)
{
    char path[64];
    if (process)
        ls_format(path, sizeof path, "/proc/%d/%s", process, name);
    else
        ls_format(path, sizeof path, "/proc/thread-self/%s", name);
    return ls_system_open(path, O_RDONLY, 0);
}

static void end_mapping(const struct reader *reader)
{
    if (reader->usage.range.start < reader->usage.range.end)
        reader->visit(reader->context, &reader->usage);
}

/* "START-END ..." begins a mapping, and lines such as "Rss:  12 kB" follow. */
static void read_line(void *context, const char *line)
{
    struct reader *reader = context;
    struct ls_usage *usage = &reader->usage;
    if (*line < 'A' || *line > 'Z') {
        uintptr_t start = ls_proc_number(&line, 16), reached = usage->range.end;
        line += *line == '-';
        end_mapping(reader);
        /* The kernel repeats a mapping that grows while it is read. */
        uintptr_t end = ls_max(ls_proc_number(&line, 16), reached);
        *usage = (struct ls_usage){.range = {ls_max(start, reached), end}};
    } else if (!strncmp(line, "VmFlags:", 8)) {
        usage->has_pager = strstr(line, " um") || strstr(line, " ui");
        usage->is_wiped_on_fork = strstr(line, " wf");
        usage->is_dropped_on_fork = strstr(line, " dc");
        usage->has_private_huge_pages = strstr(line, " ht") && !strstr(line, " sh");
    } else {
        const struct {
            const char *label;
            uint64_t *sum;
        } figures[] = {{"Rss:", &usage->resident},        {"Pss:", &usage->proportional},
                       {"Shared_Clean:", &usage->shared}, {"Shared_Dirty:", &usage->shared},
                       {"Anonymous:", &usage->anonymous}, {"Swap:", &usage->swapped}};
        for (size_t i = 0; i < LS_COUNT_OF(figures); i++)
            if (*line == *figures[i].label)
                *figures[i].sum += ls_min(ls_proc_figure(line, figures[i].label, 0) << 10,
                                          usage->range.end - usage->range.start);
    }
}

bool ls_smaps_each(int process, ls_usage_fn *visit, void *context)
{
    int fd = ls_open_process_file(process, "smaps");
    if (fd < 0)
        return false;
    struct reader reader = {.visit = visit, .context = context};
    bool whole = ls_proc_each_line(fd, read_line, &reader);
    end_mapping(&reader);
    ls_system_close(fd);
    return whole && reader.usage.range.end;
}
