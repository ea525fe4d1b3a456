/* Stops the program for as short a time as will do: until a copy of it exists, or else until it has
 * been marked in place. */
#include "runtime/check/job.h"

#include <string.h>

#include "runtime/check/walk.h"
#include "runtime/explain/explain.h"
#include "runtime/host/platform.h"
#include "runtime/options/settings.h"
#include "runtime/profile/profile.h"
#include "runtime/record/sampling.h"
#include "runtime/resources/ranges.h"
#include "runtime/task/service.h"
#include "runtime/task/task.h"
#include "scanner/base/hash.h"
#include "scanner/base/memory.h"
#include "scanner/pages/headroom.h"

enum { SMALLEST_BLOCK = 8, MOST_MARKING_THREADS = 8 };

/* Shared, so that what a copy of the process learns outlasts it. */
static struct ls_rule_cache *rule_cache;

/* Room to list every block that the table could hold. Only what is written takes memory. */
static bool map_result(struct ls_job *job, bool shared)
{
    size_t room = 0;
    struct ls_range mapping;
    for (size_t cursor = 0; job->request->remembers && ls_memory_next_mapping(&cursor, &mapping);)
        room += (mapping.end - mapping.start) / SMALLEST_BLOCK;
    if (job->request->remembers && ls_sampling.walks_heap)
        room += (size_t)ls_platform_resident().total / SMALLEST_BLOCK / 4;
    job->result_size = sizeof *job->result + room * sizeof job->result->found[0];
    job->result = shared ? ls_memory_map_shared(job->result_size) : ls_memory_map(job->result_size);
    if (job->result)
        job->result->found_room = room;
    return job->result;
}

static void read_suppressions(struct ls_job *job)
{
    const char *built_in = job->program_suppressions;
    ls_error problem = ls_settings.suppressions_problem;
    LS_FOR_EACH (file, &ls_settings.suppression_files)
        if (!problem)
            problem =
                ls_suppressions_parse(&job->suppressions, file->text, file->path, &job->arena);
    if (!problem && built_in)
        problem = ls_suppressions_parse(
            &job->suppressions, (struct ls_bytes){(const uint8_t *)built_in, strlen(built_in)},
            "__lsan_default_suppressions", &job->arena);
    if (problem)
        ls_job_add_problem(job, problem);
}

/* The program may give other rules at each check, and `leakscan attach` other files. */
static uint64_t rules_hash(const struct ls_job *job)
{
    const char *built_in = job->program_suppressions;
    uint64_t hash = built_in ? ls_hash_bytes(built_in, strlen(built_in), 0) : 0;
    LS_FOR_EACH (file, &ls_settings.suppression_files)
        hash = ls_hash_bytes(file->text.data, file->text.size, hash);
    return hash;
}

static bool has_blocks_in(const struct ls_heap *heap, const ls_ranges *ranges,
                          struct ls_arena *arena)
{
    ls_ranges pages = {0};
    LS_FOR_EACH (range, ranges)
        ls_heap_add_pages(heap, *range, &pages, arena);
    LS_FOR_EACH (run, &pages)
        if (ls_ranges_overlap(ranges, *run))
            return true;
    return false;
}

static void add_figures(void *context, struct ls_root_set *roots, const struct ls_leaks *leaks)
{
    struct ls_job *job = context;
    /* Their contents were not kept, so the check is left to be made in place. */
    if (has_blocks_in(&roots->heap, &job->sieve.sifted, &job->arena))
        job->arena.failed = true;
    if (ls_runtime.profile && ls_job_wants_snapshot(job))
        ls_profile_describe(&job->translator);
    if (job->walked)
        ls_job_estimate(job, leaks);
    ls_overlay_correct(&job->overlay, leaks, &job->report, ls_job_wants_snapshot(job));
}

static void release_subject(void *context)
{
    struct ls_job *job = context;
    ls_job_close_subject(job);
    if (!job->in_copy)
        (job->request->ends_program ? ls_job_retire : ls_job_resume)(job);
}

static ls_error name_frames(void *context, bool has_leaks)
{
    struct ls_job *job = context;
    const struct ls_options *options = &ls_settings.options;
    bool needed = has_leaks && (job->suppressions.rules.count || *options->baseline);
    if (!needed && !(options->symbolize && (has_leaks || ls_job_wants_snapshot(job))))
        return NULL;
    struct ls_command command = ls_find_command(&job->arena);
    return ls_name_report(&job->report, &command, &job->arena);
}

static struct ls_root_options root_options(const struct ls_options *options)
{
    unsigned kinds = (unsigned)options->use_globals << LS_ROOT_GLOBAL |
                     (unsigned)options->use_stacks << LS_ROOT_STACK |
                     (unsigned)options->use_registers << LS_ROOT_REGISTERS |
                     (unsigned)options->use_tls << LS_ROOT_THREAD_LOCAL |
                     (unsigned)options->use_mappings << LS_ROOT_MAPPING |
                     (unsigned)options->use_root_regions << LS_ROOT_REGISTERED |
                     1U << LS_ROOT_OTHER;
    return (struct ls_root_options){kinds, options->minimal_sections, options->use_unaligned,
                                    !options->use_tags};
}

static void check_and_conclude(struct ls_job *job)
{
    const struct ls_options *settings = &ls_settings.options;
    struct ls_check_options options = {
        .roots = root_options(settings),
        .inventory = ls_job_wants_snapshot(job),
        .only_new = job->request->only_new,
        .asked = job->request->asked,
        .list_objects = settings->report_objects,
        .suppressions = job->suppressions,
        .rule_cache = rule_cache,
        .rules_hash = rules_hash(job),
        .parallel = ls_task_parallel,
        .threads = settings->mark_threads
                       ? settings->mark_threads
                       : (unsigned)ls_min(ls_processor_count(), MOST_MARKING_THREADS),
        .context = job,
        .after_marking = add_figures,
        .release_subject = release_subject,
        .name_frames = name_frames,
    };
    ls_job_open_subject(job);
    job->findings = ls_check_subject(&job->subject, &options, &job->report, &job->arena);
    if (job->shared.doubt && job->findings.leaks.order.count)
        ls_job_add_problem(job, job->shared.doubt);
    if (ls_explaining && job->request->delivers && !job->arena.failed)
        ls_explain_leaks(&job->findings.leaks, &job->arena);
    ls_job_conclude(job);
}

static bool wants_copy(const struct ls_job *job)
{
    return ls_settings.options.mark_in_copy && !job->request->is_last && ls_task_is_separate() &&
           (ls_threads_are_several() || job->world.caller == ls_service_thread()) &&
           ls_has_room_for_copy(0);
}

/* The sieve keeps only aligned words that point into private memory, and not where they were.
 * Mappings and pools' objects can be blocks in shared memory. */
static bool may_sift(void)
{
    return ls_settings.options.use_mappings && !ls_settings.options.use_unaligned &&
           !ls_settings.options.resources && !ls_known_ranges.carriers.head.next[0];
}

/* For a check in place, which reads shared memory where it is. */
static ls_error pause_for_good(struct ls_job *job)
{
    ls_error problem = ls_job_pause(job);
    if (!problem)
        ls_job_note_shared_state(job, false);
    return problem;
}

/* If that comes to nothing, the process is left paused for a check in place. */
static ls_error check_in_copy(struct ls_job *job)
{
    if (may_sift())
        ls_sieve_begin(&job->sieve, job->process != ls_settings.pid, &job->arena);
    ls_error problem = ls_job_pause(job);
    if (!problem)
        ls_job_note_shared_state(job, may_sift());
    bool has_resumed = !problem && ls_job_run_in_copy(job, check_and_conclude);
    ls_sieve_stop_tracking(&job->sieve);
    job->sieve = (struct ls_sieve){0};
    if (problem || job->result->concluded)
        return problem;
    if (has_resumed)
        return pause_for_good(job);
    ls_job_note_shared_state(job, false);
    return NULL;
}

void ls_job_run(void *argument)
{
    struct ls_job *job = argument;
    bool copies = wants_copy(job) && map_result(job, true);
    if (!copies && !map_result(job, false))
        return;
    job->process_pages.fd = -1;
    job->report = (struct ls_report){0};
    job->suppressions = (struct ls_suppressions){0};
    job->sieve = (struct ls_sieve){0};
    ls_job_describe_process(job);
    read_suppressions(job);
    if (job->suppressions.rules.count && !job->request->is_last && !rule_cache)
        rule_cache = ls_memory_map_shared(sizeof *rule_cache);
    /* The kernel walks every page for this, so it is done while the threads still run. */
    if (ls_job_wants_snapshot(job))
        ls_footprint_read(&job->subject.footprint, 0, &job->arena);

    ls_error problem = job->problem;
    if (!problem)
        problem = copies ? check_in_copy(job) : pause_for_good(job);
    if (problem) {
        ls_job_resume(job);
        ls_job_add_problem(job, problem);
        ls_job_conclude(job);
    } else if (!job->result->concluded) {
        check_and_conclude(job);
    }
    ls_pages_close(&job->process_pages);
}
