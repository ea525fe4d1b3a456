/* This process, paused or copied, as the subject of a check. */
#include "runtime/check/walk.h"
#include "runtime/host/platform.h"
#include "runtime/options/settings.h"
#include "runtime/record/sampling.h"
#include "runtime/resources/ranges.h"
#include "runtime/stacks/frames.h"
#include "runtime/stacks/modules.h"
#include "runtime/stacks/store.h"
#include "runtime/task/service.h"
#include "scanner/base/assertion.h"
#include "scanner/base/memory.h"
#include "scanner/base/sort.h"
#include "scanner/base/system.h"
#include "scanner/names/module_file.h"

static uint64_t resident_bytes(void *pages, struct ls_range range)
{
    return ls_pages_resident(pages, range);
}

static void add_own_memory(struct ls_job *job)
{
    struct ls_subject *subject = &job->subject;
    struct ls_range range;
    for (size_t cursor = 0; ls_memory_next_mapping(&cursor, &range);)
        ls_ranges_add(&subject->own_memory, &job->arena, range);
    ls_ranges_add(&subject->own_memory, &job->arena, ls_service_stack());
    ls_ranges_sort(&subject->own_memory);
    ls_ranges_add(&subject->own_variables, &job->arena, job->caller_frames);
    subject->own_code = (uintptr_t)add_own_memory;
}

static void add_modules(struct ls_job *job, const ls_ranges *readable)
{
    struct ls_subject *subject = &job->subject;
    for (struct ls_loaded_module loaded = {0}; ls_module_next(&loaded, readable);) {
        struct ls_subject_module module = {.loaded = loaded};
        if (!ls_module_image(&loaded, readable, &module.image) ||
            !LS_RESERVE(&job->arena, &subject->modules, 1))
            continue;
        size_t before =
            LS_COUNT_UP_TO(&subject->mappings, ls_image_layout(&module.image).span.start);
        module.path = before ? subject->mappings.items[before - 1].name : "";
        /* The libraries in a shared cache have no files of their own. */
        if (*module.path != '/' && *loaded.path == '/')
            module.path = loaded.path;
        ls_prefer_module_file(&module.image, module.path);
        LS_PUSH(&job->arena, &subject->modules, module);
    }
}

static void add_threads(struct ls_job *job)
{
    struct ls_subject *subject = &job->subject;
    struct ls_map running = {0};
    if (job->caller_state.id != ls_service_thread())
        LS_PUSH(&job->arena, &subject->threads, job->caller_state);
    LS_FOR_EACH (thread, &job->world.threads)
        LS_PUSH(&job->arena, &subject->threads, *thread);
    LS_FOR_EACH (thread, &subject->threads)
        ls_map_put(&running, &job->arena, thread->id, 0);

    LS_VECTOR(uintptr_t) stacks = {0};
    for (const struct ls_thread *thread = ls_first_thread(); thread; thread = thread->next)
        if (thread->signal_stack && ls_map_get(&running, thread->id) != LS_NONE)
            LS_PUSH(&job->arena, &stacks, thread->signal_stack);
    LS_PUSH(&job->arena, &subject->held,
            (struct ls_held_words){"an installed signal stack", stacks.items, stacks.count});
}

static uint32_t calling_module(uint32_t stack)
{
    uint32_t frames[2];
    bool cut;
    size_t depth = ls_stack_frames(stack, frames, LS_COUNT_OF(frames), &cut);
    return depth > 1 ? ls_code_frame(frames[1])->module : 0;
}

static const char *keeps_itself(void *context, const struct ls_block *block)
{
    const struct ls_job *job = context;
    if (block->flags & LS_BLOCK_IGNORED)
        return "an ignored block";
    /* The registers of the parent's other threads are gone, so none of its blocks can be judged. */
    if (block->generation < ls_runtime.oldest_judged)
        return "a block inherited from a process with several threads";
    uint32_t caller = block->stack < job->translator.stack_limit ? calling_module(block->stack) : 0;
    if (caller && caller == job->loader_module)
        return "a block of the dynamic loader";
    /* The allocator's variables, which may point to it, are not scanned. */
    return caller && caller == job->allocator_module ? "a block of the allocator" : NULL;
}

static uint32_t module_around(uintptr_t address)
{
    struct ls_loaded_module module;
    return address && ls_module_at(address, &module) ? ls_module_id(&module) : 0;
}

static void add_blocks(struct ls_job *job)
{
    job->loader_module =
        ls_settings.options.use_ld_allocations ? module_around(ls_loader_span().start) : 0;
    job->allocator_module = module_around(job->subject.allocator_code);
    LS_VERIFY(ls_table_verify(&ls_runtime.table));
    ls_translator_open(&job->translator, &job->report, &job->arena);
    job->subject.blocks = (struct ls_block_source){&ls_runtime.table,
                                                   job->translator.stack_limit,
                                                   ls_runtime.tight_arrays,
                                                   keeps_itself,
                                                   job,
                                                   ls_runtime.generation};
}

static uint32_t describe_stack(void *context, uint32_t stack)
{
    struct ls_job *job = context;
    return stack < job->translator.stack_limit
               ? ls_translate_stack_index(&job->translator, stack)
               : ls_kind_describe(&job->walked->kinds, stack, &job->report);
}

static uint32_t describe_frame(void *job, uintptr_t code)
{
    return ls_translate_frame(&((struct ls_job *)job)->translator, ls_frame_intern(code));
}

static uint32_t describe_module(void *job, const struct ls_loaded_module *module)
{
    return ls_translate_module(&((struct ls_job *)job)->translator, ls_module_id(module));
}

static const char *thread_name(void *context, uint64_t id)
{
    struct ls_job *job = context;
    return ls_thread_name(job->process, id, &job->arena);
}

void ls_job_open_subject(struct ls_job *job)
{
    struct ls_subject *subject = &job->subject;
    subject->page_size = ls_page_size();
    subject->libc = ls_own_libc();
    subject->describer =
        (struct ls_describer){describe_stack, describe_frame, describe_module, thread_name, job};
    ls_platform_describe(subject, &job->arena);
    add_own_memory(job);

    ls_pages_open(&job->pages, &subject->mappings, &job->arena);
    subject->pages =
        (struct ls_page_source){ls_pages_written, resident_bytes, &job->pages, &job->process_pages};
    ls_ranges readable = ls_job_readable_memory(job);
    LS_FOR_EACH (range, &readable)
        ls_space_add(&subject->memory, &job->arena, *range, (const void *)range->start);

    add_modules(job, &readable);
    add_threads(job);
    add_blocks(job);
    if (ls_sampling.walks_heap)
        ls_job_walk_heap(job);
    job->overlay = (struct ls_overlay){.subject = subject, .arena = &job->arena};
    ls_error problem = ls_overlay_apply(&job->overlay, ls_settings.options.resources);
    if (problem)
        ls_job_add_problem(job, problem);
    if (ls_job_wants_snapshot(job))
        ls_list_causes(subject, &job->arena);
}

void ls_job_close_subject(struct ls_job *job)
{
    ls_pages_close(&job->pages);
    LS_FOR_EACH (module, &job->subject.modules)
        if (!module->image.loaded)
            ls_unmap_module_file(&module->image);
}
