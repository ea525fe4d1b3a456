/* Stops the program for as short a time as will do: until a copy of it exists, or else until it has
 * been inspected in place. */
#include <string.h>

#include "runtime/check/job.h"
#include "runtime/options/settings.h"
#include "runtime/record/roots.h"
#include "runtime/task/service.h"
#include "runtime/task/task.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/libc/threads.h"

enum {
    ATTEMPTS = 4,
    FIRST_PATIENCE_MS = 30,
    HOOK_PATIENCE_MS = 500,
    QUICK_POLLS = 100,
    MOST_SHARED_BYTES = 32 << 20,
    SMALLEST_BLOCK = 8,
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

static void resume(struct ls_job *job)
{
    ls_gate_open();
    ls_world_resume(&job->world);
}

static void retire(struct ls_job *job)
{
    ls_gate_open();
    ls_world_retire(&job->world);
    job->has_retired_threads = true;
}

/* A thread that blocks signals for a moment may be waiting for one that has stopped, so a failed
 * attempt lets all run again. Returns NULL, or the cause of failure. */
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
        resume(job);
    }
}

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

/* Returns whether the check was made there. The threads run again either way. */
static bool check_in_copy(struct ls_job *job, const struct saved_pages *saved)
{
    int copy = ls_task_copy();
    if (copy == 0) {
        job->in_copy = true;
        if (restore_shared_memory(saved) &&
            ls_mappings_were_copied(&job->subject.mappings, &job->arena)) {
            ls_job_inspect(job);
            ls_job_conclude(job);
        }
        ls_task_end_copy();
    }
    resume(job);
    if (copy > 0)
        ls_task_await_copy(copy);
    return job->result->concluded;
}

/* Room to list every block that the table could hold. Only what is written takes memory. */
static bool map_result(struct ls_job *job, bool shared)
{
    size_t room = 0;
    struct ls_range mapping;
    for (size_t cursor = 0; job->request->remembers && ls_memory_next_mapping(&cursor, &mapping);)
        room += (mapping.end - mapping.start) / SMALLEST_BLOCK;
    job->result_size = sizeof *job->result + room * sizeof job->result->found[0];
    job->result = shared ? ls_memory_map_shared(job->result_size) : ls_memory_map(job->result_size);
    if (job->result)
        job->result->found_room = room;
    return job->result;
}

static ls_error stop_and_look(struct ls_job *job)
{
    ls_error problem = stop(job);
    if (!problem && ls_runtime.lost_record)
        problem =
            ls_arena_format(&job->arena, "%s, so some blocks are unknown", ls_runtime.lost_record);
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

void ls_job_run(void *argument)
{
    struct ls_job *job = argument;
    bool copies = ls_settings.options.mark_in_copy && !job->request->is_last &&
                  ls_task_is_separate() &&
                  (ls_threads_are_several() || job->world.caller == ls_service_thread());
    copies = copies && map_result(job, true);
    if (!copies && !map_result(job, false))
        return;
    job->process_pages.fd = -1;

    ls_error problem = job->problem ? job->problem : stop_and_look(job);
    struct saved_pages saved = {.job = job};
    if (!problem && copies && save_shared_memory(&saved)) {
        if (check_in_copy(job, &saved)) {
            ls_pages_close(&job->process_pages);
            return;
        }
        problem = stop_and_look(job);
    }
    if (problem)
        ls_job_add_problem(job, problem);
    else
        ls_job_inspect(job);
    if (!problem && job->request->ends_program)
        retire(job);
    else
        resume(job);
    ls_pages_close(&job->process_pages);
    ls_job_conclude(job);
}
