/* Marks in a copy-on-write copy of the process, so that the pause ends as soon as that exists. */
#include <string.h>

#include "runtime/check/job.h"
#include "runtime/task/task.h"

enum { MOST_SHARED_BYTES = 32 << 20 };

/* A copy of the process would go on sharing such memory, so its contents are saved. */
struct saved_pages {
    struct ls_job *job;
    size_t bytes;
    LS_VECTOR(struct saved_range {
        struct ls_range range;
        const void *contents;
    })
    ranges;
};

static void save_pages(void *context, struct ls_range range)
{
    struct saved_pages *saved = context;
    struct ls_arena *arena = &saved->job->arena;
    saved->bytes += range.end - range.start;
    if (saved->bytes <= MOST_SHARED_BYTES)
        LS_PUSH(arena, &saved->ranges,
                (struct saved_range){range, ls_arena_copy(arena, (const void *)range.start,
                                                          range.end - range.start)});
}

static bool is_programs_shared_memory(const struct ls_job *job, const struct ls_mapping *mapping)
{
    return mapping->kind == LS_MAPPING_SHARED_MEMORY && mapping->readable &&
           mapping->range.start != (uintptr_t)job->result;
}

static bool save_shared_memory(struct saved_pages *saved)
{
    struct ls_job *job = saved->job;
    LS_FOR_EACH (mapping, &job->subject.mappings) {
        if (is_programs_shared_memory(job, mapping))
            ls_pages_written(&job->process_pages, mapping->range, save_pages, saved);
        else if (mapping->kind == LS_MAPPING_FOREIGN &&
                 ls_ranges_overlap(&job->subject.registered, mapping->range))
            return false;
    }
    return saved->bytes <= MOST_SHARED_BYTES && !job->arena.failed;
}

static bool restore_shared_memory(const struct saved_pages *saved)
{
    LS_FOR_EACH (mapping, &saved->job->subject.mappings)
        if (is_programs_shared_memory(saved->job, mapping) &&
            !ls_mappings_make_private(mapping->range))
            return false;
    LS_FOR_EACH (piece, &saved->ranges)
        memcpy((void *)piece->range.start, piece->contents, piece->range.end - piece->range.start);
    return true;
}

bool ls_job_run_in_copy(struct ls_job *job, void (*work)(struct ls_job *job))
{
    struct saved_pages saved = {.job = job};
    if (!save_shared_memory(&saved))
        return false;
    int copy = ls_task_copy();
    if (copy == 0) {
        job->in_copy = true;
        if (restore_shared_memory(&saved) &&
            ls_mappings_were_copied(&job->subject.mappings, &job->arena))
            work(job);
        ls_task_end_copy();
    }
    if (copy < 0)
        return false;
    ls_job_resume(job);
    ls_task_await_copy(copy);
    return true;
}
