/* Which of this process's memory a check can read, and what the kernel holds for it. */
#include "runtime/check/job.h"
#include "runtime/options/settings.h"
#include "runtime/task/service.h"
#include "runtime/task/task.h"
#include "scanner/base/memory.h"

/* The service thread has descriptors of its own. */
static uint64_t thread_with_descriptors(const struct ls_job *job)
{
    if (job->world.caller != ls_service_thread())
        return job->world.caller;
    return job->world.threads.count ? job->world.threads.items->id : (uint64_t)job->process;
}

static void read_as_caller(void *context)
{
    struct ls_job *job = context;
    uint64_t thread = thread_with_descriptors(job);
    ls_kernel_held_read(&job->kernel_held, 0, thread == job->world.caller ? 0 : thread,
                        &job->arena);
}

void ls_job_note_shared_state(struct ls_job *job)
{
    /* After a change of user, only a thread of the process may look at its descriptors. */
    if (ls_kernel_held_read(&job->kernel_held, job->process, thread_with_descriptors(job),
                            &job->arena))
        ls_task_run_on_caller(read_as_caller, job);

    ls_ranges own = {0};
    struct ls_range range;
    for (size_t cursor = 0; ls_memory_next_mapping(&cursor, &range);)
        ls_ranges_add(&own, &job->arena, range);
    ls_ranges_sort(&own);
    job->shared = (struct ls_readable){.pages = &job->process_pages,
                                       .mappings = &job->subject.mappings,
                                       .arena = &job->arena,
                                       .has_pager = job->kernel_held.has_pager,
                                       .was_forked = job->process != ls_settings.pid};
    ls_readable_add_shared(&job->shared, &job->subject.registered, &own);
}

ls_ranges ls_job_readable_memory(struct ls_job *job)
{
    struct ls_readable all = job->shared;
    all.pages = &job->pages;
    all.ranges = (ls_ranges){0};
    LS_FOR_EACH (range, &job->shared.ranges)
        ls_ranges_add(&all.ranges, &job->arena, *range);
    ls_readable_add_private(&all);
    job->shared.doubt = all.doubt;
    LS_PUSH(&job->arena, &job->subject.held,
            (struct ls_held_words){"the kernel: an epoll set, a timer or io_uring",
                                   job->kernel_held.words.items, job->kernel_held.words.count});
    return all.ranges;
}
