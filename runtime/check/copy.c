/* Marks in a copy-on-write copy of the process, so that the pause ends as soon as that exists. */
#include <string.h>

#include "runtime/check/job.h"
#include "runtime/task/task.h"
#include "scanner/pages/alias.h"
#include "scanner/pages/headroom.h"

/* A copy of the process would go on sharing such memory, so its contents are saved. */
struct saved_range {
    struct ls_range range;
    const void *contents;
};

typedef LS_VECTOR(struct saved_range) saved_ranges;

/* A fork would wait for a stopped thread to read its userfaultfd, and a secret must stay one. */
static bool can_be_copied(const struct ls_job *job)
{
    size_t shared_bytes = 0;
    LS_FOR_EACH (range, &job->shared.ranges)
        shared_bytes += range->end - range->start;
    LS_FOR_EACH (mapping, &job->subject.mappings)
        if ((mapping->kind == LS_MAPPING_FOREIGN || ls_mapping_is_secret(mapping)) &&
            ls_ranges_overlap(&job->shared.ranges, mapping->range))
            return false;
    return shared_bytes <= LS_MOST_SHARED_BYTES && !job->kernel_held.has_pager;
}

struct saving {
    struct ls_arena *arena;
    saved_ranges *saved;
};

static void save_part(void *context, struct ls_range part, uintptr_t bytes)
{
    const struct saving *saving = context;
    LS_PUSH(saving->arena, saving->saved,
            (struct saved_range){
                part, ls_arena_copy(saving->arena, (const void *)bytes, part.end - part.start)});
}

static bool save_shared_memory(struct ls_job *job, saved_ranges *saved)
{
    LS_FOR_EACH (range, &job->shared.ranges)
        ls_read_by_alias(&job->process_pages, &job->subject.mappings, *range, save_part,
                         &(struct saving){&job->arena, saved});
    return !job->arena.failed;
}

static bool restore_shared_memory(const struct ls_job *job, const saved_ranges *saved)
{
    LS_FOR_EACH (mapping, &job->subject.mappings)
        if (ls_ranges_overlap(&job->shared.ranges, mapping->range) &&
            !ls_mappings_make_private(mapping->range))
            return false;
    LS_FOR_EACH (piece, saved)
        memcpy((void *)piece->range.start, piece->contents, piece->range.end - piece->range.start);
    return true;
}

bool ls_job_run_in_copy(struct ls_job *job, void (*work)(struct ls_job *job))
{
    saved_ranges saved = {0};
    if (!can_be_copied(job) || !save_shared_memory(job, &saved))
        return false;
    int copy = ls_task_copy();
    if (copy == 0) {
        job->in_copy = true;
        ls_sieve_stop_tracking(&job->sieve);
        ls_offer_to_oom_killer(0);
        if (restore_shared_memory(job, &saved) &&
            ls_mappings_were_copied(&job->subject.mappings, &job->arena))
            work(job);
        ls_task_end_copy();
    }
    if (copy < 0)
        return false;
    ls_job_resume(job);
    ls_sieve_stop_tracking(&job->sieve);
    ls_task_await_copy(copy);
    return true;
}
