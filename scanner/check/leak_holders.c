/* What each stack's direct leaks hold, in the form of holders under a root. */
#include "scanner/check/stages.h"

struct builder {
    struct ls_check *check;
    struct ls_map root_by_stack, holder_by_key;
};

static uint32_t stack_of(struct ls_check *check, uint32_t leak)
{
    return ls_check_stack(check, check->leaks.items[leak].stack);
}

static void spell_cycle(struct ls_check *check, struct ls_root *root, size_t position)
{
    LS_VECTOR(uint32_t) stacks = {0};
    for (uint32_t leak = ls_leaks_cycle_end(&check->leaks, position); leak != LS_NONE;
         leak = check->leaks.items[leak].parent) {
        root->cycle_blocks++;
        if (!stacks.count || stacks.items[stacks.count - 1] != stack_of(check, leak))
            LS_PUSH(check->arena, &stacks, stack_of(check, leak));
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
    struct ls_check *check = builder->check;
    uint32_t leak = check->leaks.order.items[position];
    uint32_t stack = stack_of(check, leak);
    uint32_t index = ls_map_get(&builder->root_by_stack, stack);
    if (index == LS_NONE) {
        index = (uint32_t)check->report->roots.count;
        struct ls_root root = {.kind = LS_ROOT_LEAK,
                               .name = "",
                               .module = LS_NONE,
                               .frame = LS_NONE,
                               .stack = stack,
                               .thread_name = ""};
        if (!LS_PUSH(check->arena, &check->report->roots, root))
            return LS_NONE;
        ls_map_put(&builder->root_by_stack, check->arena, stack, index);
    }
    if (check->leaks.items[leak].stands_for_cycle &&
        !check->report->roots.items[index].cycle_blocks)
        spell_cycle(check, &check->report->roots.items[index], position);
    return index;
}

static uint32_t holder_for(struct builder *builder, uint32_t root, uint32_t stack, uint32_t parent)
{
    struct ls_check *check = builder->check;
    uint64_t key = (uint64_t)root << 32 | stack;
    uint32_t index = ls_map_get(&builder->holder_by_key, key);
    if (index == LS_NONE) {
        index = (uint32_t)check->report->holders.count;
        LS_PUSH(
            check->arena, &check->report->holders,
            (struct ls_holder){.root = root, .stack = stack, .parent = parent, .sharer = LS_NONE});
        ls_map_put(&builder->holder_by_key, check->arena, key, index);
    }
    return index;
}

void ls_check_add_leak_holders(struct ls_check *check)
{
    struct builder builder = {.check = check};
    uint32_t *holder_of = LS_NEW(check->arena, uint32_t, check->leaks.count);
    uint32_t root = LS_NONE;
    for (size_t position = 0; !check->arena->failed && position < check->leaks.order.count;
         position++) {
        uint32_t index = check->leaks.order.items[position];
        const struct ls_leak *leak = &check->leaks.items[index];
        if (leak->owner == index)
            root = root_for(&builder, position);
        uint32_t parent = leak->parent == LS_NONE ? LS_NONE : holder_of[leak->parent];
        holder_of[index] = parent;
        if (check->options->only_new && (leak->flags & LS_BLOCK_REPORTED))
            continue;
        holder_of[index] = holder_for(&builder, root, stack_of(check, index), parent);
        if (check->arena->failed)
            return;
        struct ls_holder *holder = &check->report->holders.items[holder_of[index]];
        holder->linked |= holder_of[index] == parent;
        ls_amount_add(&holder->alone, (struct ls_amount){(int64_t)leak->size, 1});
    }
}
