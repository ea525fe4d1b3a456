#include "runtime/check/walk.h"

#include "runtime/record/sampling.h"
#include "runtime/stacks/own_stack.h"
#include "runtime/stacks/store.h"
#include "scanner/libc/heap_walk.h"
#include "scanner/table/update.h"

/* The allocator calls little, and that calls less. */
enum { FRAMES_BELOW_ALLOCATOR = 8 };

static bool is_inside(const struct ls_stopped_thread *thread, struct ls_range code)
{
    struct ls_stack_guard guard =
        ls_guard_from((struct ls_range){0}, thread->registers.value[LS_REGISTER_SP]);
    struct ls_unwinder unwinder = {
        .registers = thread->registers, .reader = {ls_guard_allows, &guard}, .interrupted = true};
    enum ls_unwind_result result = LS_UNWIND_STEPPED;
    for (size_t i = 0; code.end && result == LS_UNWIND_STEPPED && i < FRAMES_BELOW_ALLOCATOR; i++) {
        result = ls_unwind_step(&unwinder);
        if (ls_range_has(code, unwinder.function))
            return true;
    }
    return false;
}

/* Not every way in has a hook: a thread that ends frees its cache, and a program that was attached
 * to may have kept the address of malloc. */
bool ls_job_caught_allocator(const struct ls_job *job)
{
    if (!ls_sampling.walks_heap)
        return false;
    struct ls_range code = ls_allocator_code();
    LS_FOR_EACH (thread, &job->world.threads)
        if (is_inside(thread, code))
            return true;
    return code.end && ls_threads_in_hooks(NULL);
}

/* A record of another size is of a block that was freed behind our back. */
static struct ls_block describe(struct ls_walked_heap *heap, const struct ls_chunk *chunk)
{
    struct ls_job *job = heap->job;
    struct ls_block block;
    bool is_recorded = ls_table_look_up(&ls_runtime.table, chunk->address, &block) && block.stack &&
                       block.usable == chunk->usable;
    uint32_t rate = is_recorded ? ls_stack_take_rate(&block.stack) : 0;
    if (is_recorded && !rate && !ls_sampling.rate)
        return block;

    const void *start =
        ls_space_at(&job->subject.memory, chunk->address, ls_min(chunk->usable, LS_KIND_BYTES));
    uint32_t kind = ls_kind_of(&heap->kinds, start, chunk->usable);
    if (!is_recorded)
        return (struct ls_block){chunk->address,
                                 chunk->usable,
                                 chunk->usable,
                                 kind,
                                 0,
                                 ls_runtime.oldest_judged ? 0 : ls_runtime.generation};
    LS_PUSH(&job->arena, &heap->sampled,
            (struct ls_sampled_block){block.address, block.size, block.stack, rate, kind});
    return block;
}

static void add(struct ls_walked_heap *heap, struct ls_block block)
{
    block.flags &= ~LS_BLOCK_LARGE;
    heap->job->arena.failed |= !ls_table_add(&heap->table, &heap->writer, block, true);
}

static void add_chunk(void *context, const struct ls_chunk *chunk)
{
    struct ls_walked_heap *heap = context;
    if (chunk->state == LS_CHUNK_LIVE && !heap->job->arena.failed)
        add(heap, describe(heap, chunk));
}

static ls_error walk(struct ls_walked_heap *heap)
{
    struct ls_job *job = heap->job;
    struct ls_subject *subject = &job->subject;
    if (!ls_allocator_code().end)
        return "leakscan cannot walk this allocator's heap";
    ls_ranges locals = ls_cache_owners(&job->subject, &job->arena);
    struct ls_loaded_module libc = {0};
    ls_module_at(ls_allocator_code().start, &libc);
    struct ls_heap_walk request = {.space = &subject->memory,
                                   .mappings = &subject->mappings,
                                   .page_size = subject->page_size,
                                   .libc = libc.span,
                                   .thread_locals = &locals,
                                   .written = subject->pages.written,
                                   .source = subject->pages.written_source,
                                   .visit = add_chunk,
                                   .context = heap};
    ls_error error = ls_heap_walk(&request, &job->arena);
    /* The program may have called sbrk before there were hooks. */
    LS_FOR_EACH (mapping, &subject->mappings)
        if (!error && mapping->kind == LS_MAPPING_BREAK)
            ls_ranges_add_outside(&subject->taken_by_sbrk, &job->arena, &request.memory,
                                  mapping->range);
    ls_ranges_sort(&subject->taken_by_sbrk);
    return error;
}

static void apply_note(void *context, const struct ls_block *record)
{
    struct ls_walked_heap *heap = context;
    if (!record->stack && record->flags)
        ls_table_flag(&heap->table, &heap->writer, record->address, LS_NONE, record->flags);
}

struct sample_only {
    struct ls_walked_heap *heap;
    ls_ranges blocks;
};

static void add_record(void *context, const struct ls_block *record)
{
    struct sample_only *sample = context;
    struct ls_block block = *record;
    if (!block.stack)
        return;
    ls_stack_take_rate(&block.stack);
    add(sample->heap, block);
    ls_ranges_add(&sample->blocks, &sample->heap->job->arena,
                  (struct ls_range){block.address, block.address + block.usable});
}

/* Any of the heap's other bytes may be a live block, so all of them are roots. */
static void judge_sample_only(struct ls_walked_heap *heap)
{
    struct ls_subject *subject = &heap->job->subject;
    struct ls_arena *arena = &heap->job->arena;
    struct sample_only sample = {heap, {0}};
    heap->table = (struct ls_table){.slot_shift = ls_runtime.table.slot_shift, .arena = arena};
    heap->writer = (struct ls_table_writer){0};
    heap->sampled.count = 0;
    ls_table_each_block(&ls_runtime.table, add_record, &sample);
    ls_ranges_sort(&sample.blocks);

    ls_ranges others = {0};
    LS_FOR_EACH (mapping, &subject->mappings)
        if (mapping->kind == LS_MAPPING_BREAK ||
            ls_ranges_overlap(&subject->allocator_mappings, mapping->range) ||
            ls_ranges_overlap(&sample.blocks, mapping->range))
            ls_ranges_add_outside(&others, arena, &subject->own_memory, mapping->range);
    LS_FOR_EACH (range, &others)
        ls_ranges_add_outside(&subject->registered, arena, &sample.blocks, *range);
    ls_ranges_sort(&subject->registered);
}

void ls_job_walk_heap(struct ls_job *job)
{
    struct ls_subject *subject = &job->subject;
    char *room = ls_arena_alloc(&job->arena, 1, sizeof *job->walked + LS_CACHE_LINE);
    if (!room)
        return;
    struct ls_walked_heap *heap = job->walked = (void *)ls_align_up((uintptr_t)room, LS_CACHE_LINE);
    heap->job = job;
    heap->table.slot_shift = ls_runtime.table.slot_shift;
    heap->table.arena = &job->arena;
    ls_kinds_open(&heap->kinds, subject, subject->blocks.stack_limit, &job->arena);

    ls_error problem = walk(heap);
    if (problem) {
        ls_job_add_problem(job, ls_arena_format(&job->arena,
                                                "it covers the recorded sample of blocks only: %s",
                                                problem));
        judge_sample_only(heap);
    } else {
        struct ls_memory_view view = {.readable = subject->memory};
        ls_kinds_find_nodes(&heap->kinds, &heap->table, &view);
    }
    ls_table_each_block(&ls_runtime.table, apply_note, heap);
    subject->blocks.table = &heap->table;
    subject->blocks.stack_limit = ls_kinds_limit(&heap->kinds);
    job->report.is_lower_bound = true;
    job->report.is_sampled = ls_sampling.rate || heap->sampled.count;
}
