/* Which of this process's memory a check can read. */
#include <string.h>

#include "runtime/check/job.h"
#include "scanner/base/system.h"

enum { MOST_BYTES_TO_FETCH = 64 << 20 };

struct readable {
    struct ls_job *job;
    ls_ranges ranges;
};

static void add_shared_file_pages(void *context, struct ls_range range)
{
    struct readable *found = context;
    ls_ranges_add(&found->ranges, &found->job->arena, range);
    ls_ranges_add(&found->job->pages.shared, &found->job->arena, range);
}

/* A shared file is read only where it was registered, and its pages exist. */
static void add_registered_file(void *context, struct ls_range range)
{
    ls_pages_in_memory(range, add_shared_file_pages, context);
}

/* Brings back the pages that have gone to the disk, as far as the file goes. */
static void fetch_pages(void *context, struct ls_range range)
{
    size_t *room = context;
    for (uintptr_t at = ls_align_down(range.start, ls_page_size());
         at < range.end && *room && ls_is_readable(at); at += ls_page_size())
        *room -= ls_page_size();
}

static bool is_shared_file(const struct ls_mapping *mapping)
{
    return mapping->kind == LS_MAPPING_FOREIGN && *mapping->name == '/' &&
           strncmp(mapping->name, "/dev/", 5) != 0;
}

static void find_readable(struct readable *found)
{
    size_t room = MOST_BYTES_TO_FETCH;
    LS_FOR_EACH (mapping, &found->job->subject.mappings) {
        if (mapping->readable && is_shared_file(mapping))
            ls_ranges_inside(&found->job->subject.registered, mapping->range, fetch_pages, &room);
        if (mapping->readable && mapping->kind != LS_MAPPING_FOREIGN)
            ls_ranges_add(&found->ranges, &found->job->arena, mapping->range);
        else if (mapping->readable)
            ls_ranges_inside(&found->job->subject.registered, mapping->range, add_registered_file,
                             found);
    }
    ls_ranges_sort(&found->job->pages.shared);
}

ls_ranges ls_job_readable_memory(struct ls_job *job)
{
    struct readable found = {.job = job};
    find_readable(&found);
    return found.ranges;
}
