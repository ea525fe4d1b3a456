/* Runs the scanner on the stopped process, or its copy. */
#include "runtime/check/inventory.h"
#include "runtime/host/platform.h"
#include "runtime/options/settings.h"
#include "runtime/profile/profile.h"
#include "runtime/stacks/frames.h"
#include "runtime/stacks/modules.h"
#include "runtime/stacks/store.h"
#include "runtime/task/service.h"
#include "runtime/task/task.h"

enum { MOST_MARKING_THREADS = 8 };

static uint32_t loader_module, allocator_module;

void ls_job_add_problem(struct ls_job *job, ls_error problem)
{
    /* There must be room to say that memory ran out. */
    static const char *last_resort[1];
    if (!LS_PUSH(&job->arena, &job->report.problems, problem) && !job->report.problems.count) {
        last_resort[0] = *problem ? problem : "out of memory";
        job->report.problems = (__typeof__(job->report.problems)){last_resort, 1, 1};
    }
}

static uint32_t calling_module(uint32_t stack)
{
    uint32_t frames[2];
    bool cut;
    size_t depth = ls_stack_frames(stack, frames, LS_COUNT_OF(frames), &cut);
    return depth > 1 ? ls_code_frame(frames[1])->module : 0;
}

static const char *keeps_itself(const struct ls_block *block)
{
    if (block->flags & LS_BLOCK_IGNORED)
        return "an ignored block";
    /* The registers of the parent's other threads are gone, so none of its blocks can be judged. */
    if (block->generation < ls_runtime.generation)
        return "a block inherited from a process with several threads";
    uint32_t caller = calling_module(block->stack);
    if (caller && caller == loader_module)
        return "a block of the dynamic loader";
    /* The allocator's variables, which may point to it, are not scanned. */
    return caller && caller == allocator_module ? "a block of the allocator" : NULL;
}

static unsigned root_kinds(const struct ls_options *options)
{
    return (unsigned)options->use_globals << LS_ROOT_GLOBAL |
           (unsigned)options->use_stacks << LS_ROOT_STACK |
           (unsigned)options->use_registers << LS_ROOT_REGISTERS |
           (unsigned)options->use_tls << LS_ROOT_THREAD_LOCAL |
           (unsigned)options->use_mappings << LS_ROOT_MAPPING |
           (unsigned)options->use_root_regions << LS_ROOT_REGISTERED | 1U << LS_ROOT_OTHER;
}

static void add_signal_stacks(struct ls_job *job)
{
    struct ls_map running = {0};
    ls_map_put(&running, &job->arena, job->world.caller, 0);
    LS_FOR_EACH (thread, &job->world.threads)
        ls_map_put(&running, &job->arena, thread->id, 0);
    for (const struct ls_thread *thread = ls_first_thread(); thread; thread = thread->next)
        if (thread->signal_stack && ls_map_get(&running, thread->id) != LS_NONE)
            LS_PUSH(&job->arena, &job->subject.signal_stacks, thread->signal_stack);
}

static void describe_subject(struct ls_job *job)
{
    const struct ls_options *options = &ls_settings.options;
    struct ls_subject *subject = &job->subject;
    subject->table = &ls_runtime.table;
    subject->threads.items = job->world.threads.items;
    subject->threads.count = job->world.threads.count;
    subject->caller_is_ours = job->world.caller == ls_service_thread();
    subject->own_stack = ls_service_stack();
    subject->root_kinds = root_kinds(options);
    subject->minimal_sections = options->minimal_sections;
    subject->unaligned = options->use_unaligned;
    subject->tight_arrays = ls_runtime.tight_arrays;
    add_signal_stacks(job);
    ls_platform_describe(subject, &job->arena);
}

static uint32_t module_around(uintptr_t address)
{
    struct ls_loaded_module module;
    return address && ls_module_at(address, &module) ? ls_module_id(&module) : 0;
}

void ls_job_inspect(struct ls_job *job)
{
    const struct ls_options *options = &ls_settings.options;
    describe_subject(job);
    loader_module = options->use_ld_allocations ? module_around(ls_loader_span().start) : 0;
    allocator_module = module_around(job->subject.allocator_code);

    struct ls_trail trail = {0};
    unsigned threads = options->mark_threads
                           ? options->mark_threads
                           : (unsigned)ls_min(ls_processor_count(), MOST_MARKING_THREADS);
    struct ls_scan scan = {
        .keeps_itself = keeps_itself,
        .marking = {ls_job_wants_snapshot(job) ? &trail : NULL, ls_task_parallel, threads}};
    struct ls_survey survey;
    bool scanned = ls_survey_open(&survey, &job->subject, &job->arena) &&
                   ls_translator_open(&job->translator, &job->report, &job->arena) &&
                   ls_scan(&scan, &survey);
    if (scanned) {
        job->leaks = scan.leaks;
        for (size_t i = 0; i < job->leaks.count; i++)
            ls_translate_stack_index(&job->translator, job->leaks.items[i].stack);
    }
    if (scanned && scan.marking.trail) {
        ls_take_inventory(job, &scan, &survey);
        if (ls_runtime.profile)
            ls_profile_describe(&job->translator);
    }
    /* Its links to free chunks point into the last word of their neighbours. */
    if (scanned && survey.heap.block_count && job->subject.uses_system_allocator &&
        !survey.knows_system_allocator)
        ls_job_add_problem(job, "the C library's allocator is of a version that leakscan does not "
                                "know, and its own pointers may hide leaks");
    job->marked_blocks = survey.heap.block_count;
    ls_survey_close(&survey);
    ls_arena_release(&trail.arena);
    job->arena.failed |= !scanned;
}
