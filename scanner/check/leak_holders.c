/* What each stack's direct leaks hold, in the form of holders under a root. */
#include "runtime/check/job.h"

struct builder {
    struct ls_job *job;
    struct ls_map root_by_stack, holder_by_key;
};

static uint32_t stack_of(struct ls_job *job, uint32_t leak)
{
    return ls_translate_stack_index(&job->translator, job->leaks.items[leak].stack);
}

static void spell_cycle(struct ls_job *job, struct ls_root *root, size_t position)
{
    LS_VECTOR(uint32_t) stacks = {0};
    for (uint32_t leak = ls_leaks_cycle_end(&job->leaks, position); leak != LS_NONE;
         leak = job->leaks.items[leak].parent) {
        root->cycle_blocks++;
        if (!stacks.count || stacks.items[stacks.count - 1] != stack_of(job, leak))
            LS_PUSH(&job->arena, &stacks, stack_of(job, leak));
    }
    for (size_t i = 0; i < stacks.count / 2; i++) {
        uint32_t first = stacks.items[i];
        stacks.items[i] = stacks.items[stacks.count - 1 - i];
        stacks.items[stacks.count - 1 - i] = first;
    }
    /* A long ring that alternates between stacks would make the snapshot grow with its blocks. */
    root->cycle = stacks.items;
    root->cycle_length = (uint32_t)ls_min(stacks.count, 64);
}

static uint32_t root_for(struct builder *builder, size_t position)
{
    struct ls_job *job = builder->job;
    uint32_t leak = job->leaks.order.items[position];
    uint32_t stack = stack_of(job, leak);
    uint32_t index = ls_map_get(&builder->root_by_stack, stack);
    if (index == LS_NONE) {
        index = (uint32_t)job->report.roots.count;
        struct ls_root root = {.kind = LS_ROOT_LEAK,
                               .name = "",
                               .module = LS_NONE,
                               .frame = LS_NONE,
                               .stack = stack,
                               .thread_name = ""};
        if (!LS_PUSH(&job->arena, &job->report.roots, root))
            return LS_NONE;
        ls_map_put(&builder->root_by_stack, &job->arena, stack, index);
    }
    if (job->leaks.items[leak].stands_for_cycle && !job->report.roots.items[index].cycle_blocks)
        spell_cycle(job, &job->report.roots.items[index], position);
    return index;
}

static uint32_t holder_for(struct builder *builder, uint32_t root, uint32_t stack, uint32_t parent)
{
    struct ls_job *job = builder->job;
    uint64_t key = (uint64_t)root << 32 | stack;
    uint32_t index = ls_map_get(&builder->holder_by_key, key);
    if (index == LS_NONE) {
        index = (uint32_t)job->report.holders.count;
        LS_PUSH(&job->arena, &job->report.holders,
                (struct ls_holder){.root = root, .stack = stack, .parent = parent});
        ls_map_put(&builder->holder_by_key, &job->arena, key, index);
    }
    return index;
}

void ls_job_add_leak_holders(struct ls_job *job)
{
    struct builder builder = {.job = job};
    uint32_t *holder_of = LS_NEW(&job->arena, uint32_t, job->leaks.count);
    uint32_t root = LS_NONE;
    for (size_t position = 0; !job->arena.failed && position < job->leaks.order.count; position++) {
        uint32_t index = job->leaks.order.items[position];
        const struct ls_leak *leak = &job->leaks.items[index];
        if (leak->owner == index)
            root = root_for(&builder, position);
        uint32_t parent = leak->parent == LS_NONE ? LS_NONE : holder_of[leak->parent];
        holder_of[index] = parent;
        if (job->request->only_new && (leak->flags & LS_BLOCK_REPORTED))
            continue;
        holder_of[index] = holder_for(&builder, root, stack_of(job, index), parent);
        if (job->arena.failed)
            return;
        struct ls_holder *holder = &job->report.holders.items[holder_of[index]];
        holder->linked |= holder_of[index] == parent;
        ls_amount_add(&holder->alone, (struct ls_amount){(int64_t)leak->size, 1});
    }
}
