/* Brings the other threads to a halt where the records agree with the heap. */
#include "runtime/check/walk.h"
#include "runtime/host/platform.h"
#include "runtime/record/roots.h"
#include "scanner/base/system.h"
#include "scanner/libc/threads.h"

enum {
    ATTEMPTS = 4,
    FIRST_PATIENCE_MS = 30,
    HOOK_PATIENCE_MS = 500,
    QUICK_POLLS = 100,
    ALLOCATOR_ATTEMPTS = 200,
    ALLOCATOR_PATIENCE_MS = 5000,

};

/* A thread that stays in a hook, as under a signal handler that blocks, does no harm unless it is
 * in realloc. It is waited for only because the allocator's registers might hide a leak. */
static bool await_quiet_hooks(const struct ls_job *job)
{
    uint64_t deadline = ls_system_monotonic_ns() + HOOK_PATIENCE_MS * 1000000ULL;
    for (unsigned polls = 0; ls_threads_in_hooks(job->caller); polls++) {
        if (ls_system_monotonic_ns() > deadline)
            return false;
        if (polls < QUICK_POLLS)
            ls_system_yield();
        else
            ls_system_sleep_us(100);
    }
    return true;
}

void ls_job_resume(struct ls_job *job)
{
    ls_gate_open();
    ls_world_resume(&job->world);
}

void ls_job_retire(struct ls_job *job)
{
    ls_gate_open();
    ls_world_retire(&job->world);
    job->has_retired_threads = true;
}

/* A thread that blocks signals for a moment may be waiting for one that has stopped, so a failed
 * attempt lets all run again.  */
static ls_error stop(struct ls_job *job)
{
    int patience_ms = FIRST_PATIENCE_MS;
    for (int attempt = 1;; attempt++, patience_ms *= 4) {
        ls_gate_close();
        bool quiet = await_quiet_hooks(job);
        job->is_stopping = true;
        ls_error problem = ls_world_stop(&job->world, patience_ms, &job->arena);
        job->is_stopping = false;
        if (!problem && ls_records_are_behind())
            problem = "a thread stays inside realloc, or in a handler that interrupted malloc";
        bool slipped_in = quiet && ls_threads_in_hooks(job->caller);
        if (attempt == ATTEMPTS || (!problem && !slipped_in))
            return problem;
        ls_job_resume(job);
    }
}

/* A heap can be walked only while no thread is changing it. */
static ls_error stop_outside_allocator(struct ls_job *job)
{
    uint64_t deadline = ls_system_monotonic_ns() + ALLOCATOR_PATIENCE_MS * 1000000ULL;
    for (unsigned attempt = 1;; attempt++) {
        ls_error problem = stop(job);
        if (problem || !ls_job_caught_allocator(job))
            return problem;
        if (attempt == ALLOCATOR_ATTEMPTS || ls_system_monotonic_ns() > deadline ||
            (job->caller && job->caller->phase))
            return "a thread stays inside the allocator, so the heap cannot be walked";
        ls_job_resume(job);
        ls_system_sleep_us(10UL * attempt);
    }
}

ls_error ls_job_pause(struct ls_job *job)
{
    ls_error problem = stop_outside_allocator(job);
    if (!problem && ls_runtime.lost_record)
        problem =
            ls_arena_format(&job->arena, "%s, so some blocks are unknown", ls_runtime.lost_record);
    if (!problem)
        problem = ls_platform_other_heap();
    job->subject.mappings.count = job->subject.registered.count = 0;
    if (!problem)
        problem = ls_mappings_read(&job->subject.mappings, &job->arena);
    if (problem)
        return problem;
    ls_roots_list(&job->subject.registered, &job->arena);
    ls_pages_close(&job->process_pages);
    ls_pages_open(&job->process_pages, &job->subject.mappings, &job->arena);
    return NULL;
}
