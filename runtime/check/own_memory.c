/* Which of this process's memory a check can read, and what the kernel holds for it. */
#include "runtime/check/job.h"
#include "runtime/options/settings.h"
#include "runtime/task/service.h"
#include "runtime/task/task.h"

/* The service thread has descriptors of its own. */
static uint64_t thread_with_descriptors(const struct ls_job *job)
{
    if (job->world.caller != ls_service_thread())
        return job->world.caller;
    return job->world.threads.count ? job->world.threads.items->id : (uint64_t)job->process;
}

struct second_try {
    struct ls_job *job;
    ls_error error;
};

static void read_as_caller(void *context)
{
    struct second_try *try = context;
    struct ls_job *job = try->job;
    uint64_t thread = thread_with_descriptors(job);
    try->error = ls_kernel_held_read(&job->kernel_held, 0, thread == job->world.caller ? 0 : thread,
                                     &job->arena);
}

/* After a change of user, only a thread of the process may look at its descriptors. */
static ls_error read_kernel_held(struct ls_job *job)
{
    struct second_try try = {job, NULL};
    if (job->world.is_listed_elsewhere ||
        ls_kernel_held_read(&job->kernel_held, job->process, thread_with_descriptors(job),
                            &job->arena))
        ls_task_run_on_caller(read_as_caller, &try);
    return try.error ? ls_arena_format(&job->arena, "cannot read what the kernel holds for it: %s",
                                       try.error)
                     : NULL;
}

static ls_ranges stack_pointers(struct ls_job *job)
{
    ls_ranges places = {0};
    ls_ranges_add(&places, &job->arena, job->caller_frames);
    LS_FOR_EACH (thread, &job->world.threads) {
        uintptr_t sp = thread->registers.value[LS_REGISTER_SP];
        ls_ranges_add(&places, &job->arena, (struct ls_range){sp - 1, sp});
    }
    ls_ranges_sort(&places);
    return places;
}

void ls_job_note_shared_state(struct ls_job *job, bool may_sift)
{
    ls_error doubt = read_kernel_held(job);
    job->shared = (struct ls_readable){.pages = &job->process_pages,
                                       .mappings = &job->subject.mappings,
                                       .arena = &job->arena,
                                       .has_pager = job->kernel_held.has_pager,
                                       .was_forked = job->process != ls_settings.pid,
                                       .doubt = doubt};
    ls_ranges whole =
        may_sift ? stack_pointers(job) : (ls_ranges){&(struct ls_range){0, UINTPTR_MAX}, 1, 1};
    ls_sieve_finish(&job->sieve, &job->shared, &job->subject.registered, &whole);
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
    LS_PUSH(
        &job->arena, &job->subject.held,
        (struct ls_held_words){"shared memory", job->sieve.words.items, job->sieve.words.count});
    return all.ranges;
}
