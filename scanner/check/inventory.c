/* What a snapshot says of all live blocks, not only the leaked ones. */
#include <string.h>

#include "scanner/check/areas.h"
#include "scanner/check/stages.h"

struct link_tally {
    struct ls_amount alone, shared, contested;
};

struct stack_tally {
    struct ls_amount live, inherited, inherited_lost;
};

struct tally {
    uint8_t generation;
    struct stack_tally *by_stack;
    struct link_tally *by_link;
    const uint32_t *label; /* Blocks are visited in the order of their numbers. */
    struct ls_census census;
    uintptr_t asked;
    struct ls_block asked_block;
    uint32_t asked_label;
};

static void count_block(void *context, struct ls_place place, const struct ls_block *block)
{
    struct tally *tally = context;
    struct ls_amount one = {(int64_t)block->size, 1};
    uint32_t label = *tally->label++;
    struct stack_tally *stack = &tally->by_stack[block->stack];
    ls_amount_add(&stack->live, one);
    if (block->generation < tally->generation) {
        ls_amount_add(&stack->inherited, one);
        if (!(place.region->marks[place.cell] & place.bit))
            ls_amount_add(&stack->inherited_lost, one);
    }
    struct link_tally *link = &tally->by_link[label & ~LS_LABEL_FLAGS];
    ls_amount_add(label & LS_LABEL_FLAGS ? &link->shared : &link->alone, one);
    if ((label & LS_LABEL_FLAGS) == LS_LABEL_CONTESTED)
        ls_amount_add(&link->contested, one);
    ls_census_count(&tally->census, block);
    if (tally->asked - block->address < ls_max(block->size, 1)) {
        tally->asked_block = *block;
        tally->asked_label = label & ~LS_LABEL_FLAGS;
    }
}

static void add_root(struct ls_check *check, const struct ls_origin *origin,
                     const struct ls_link *start)
{
    const struct ls_root_set *roots = &check->roots;
    const struct ls_describer *describer = &check->subject->describer;
    struct ls_root root = {.kind = origin->kind,
                           .name = ls_arena_text(check->arena, origin->name, strlen(origin->name)),
                           .module = LS_NONE,
                           .frame = LS_NONE,
                           .stack = LS_NONE,
                           .thread_name = "",
                           .words = {start->offset, start->end}};
    if (origin->module != LS_NONE)
        root.module = describer->module(describer->context,
                                        &roots->modules.items[origin->module].source->loaded);
    if (origin->code)
        root.frame = describer->frame(describer->context, origin->code);
    if (origin->thread != LS_NONE) {
        root.thread = roots->threads.items[origin->thread].state->id;
        root.thread_name = describer->thread_name(describer->context, root.thread);
    }
    LS_PUSH(check->arena, &check->report->roots, root);
}

/* `root_of` has, for each start, its root's index in the report plus one. */
static uint32_t root_at(struct ls_check *check, uint32_t *root_of, uint32_t start)
{
    if (!root_of[start]) {
        const struct ls_link *link = ls_paths_link(&check->paths, start + 1);
        add_root(check, &check->origins.list.items[link->root], link);
        root_of[start] = (uint32_t)check->report->roots.count;
    }
    return root_of[start] - 1;
}

/* A link is made after its parent, so holders come in that order too. */
static void add_holders(struct ls_check *check, const struct tally *tally)
{
    const struct ls_paths *paths = &check->paths;
    uint32_t *root_of = LS_NEW(check->arena, uint32_t, paths->links.count);
    uint32_t *holder_of = LS_NEW(check->arena, uint32_t, paths->links.count);
    for (uint32_t i = 0; !check->arena->failed && i < paths->links.count; i++) {
        const struct ls_link *link = ls_paths_link(paths, i + 1);
        holder_of[i] = LS_NONE;
        if (link->stack == LS_NONE)
            continue;
        uint32_t root = root_at(check, root_of, link->start);
        uint32_t sharer = link->sharer ? root_at(check, root_of, link->sharer - 1) : LS_NONE;
        if (check->arena->failed)
            return;
        ls_extent_cover(&check->report->roots.items[root].rivals,
                        (struct ls_extent){~link->rivals_offset_inverted, link->rivals_end});
        holder_of[i] = (uint32_t)check->report->holders.count;
        LS_PUSH(check->arena, &check->report->holders,
                (struct ls_holder){.root = root,
                                   .stack = ls_check_stack(check, link->stack),
                                   .parent = holder_of[link->parent],
                                   .linked = link->linked,
                                   .alone = tally->by_link[i + 1].alone,
                                   .shared = tally->by_link[i + 1].shared,
                                   .contested = tally->by_link[i + 1].contested,
                                   .sharer = sharer});
    }
    const struct ls_block *block = &tally->asked_block;
    if (block->address && !check->arena->failed)
        check->asked = (struct ls_asked_block){
            block->address, block->size, ls_check_stack(check, block->stack),
            tally->asked_label ? holder_of[tally->asked_label - 1] : LS_NONE};
}

void ls_check_take_inventory(struct ls_check *check)
{
    struct ls_root_set *roots = &check->roots;
    const struct ls_paths *paths = &check->paths;
    struct tally tally = {
        .generation = check->subject->blocks.generation,
        .by_stack = LS_NEW(check->arena, struct stack_tally, check->subject->blocks.stack_limit),
        .by_link = ls_arena_alloc(check->arena, paths->links.count + 1UL, sizeof *tally.by_link),
        .label = paths->labels,
        .asked = check->options->asked};
    ls_census_open(&tally.census, roots);
    if (check->arena->failed)
        return;
    ls_heap_each_block(&roots->heap, false, count_block, &tally);

    for (uint32_t id = 0; id < check->subject->blocks.stack_limit; id++) {
        const struct stack_tally *counted = &tally.by_stack[id];
        uint32_t index = counted->live.blocks ? ls_check_stack(check, id) : LS_NONE;
        if (index == LS_NONE)
            continue;
        struct ls_stack *stack = &check->report->stacks.items[index];
        stack->totals[LS_LIVE] = counted->live;
        stack->inherited = counted->inherited;
        stack->inherited_lost = counted->inherited_lost;
    }
    add_holders(check, &tally);
    LS_FOR_EACH (area, &tally.census.areas)
        LS_PUSH(check->arena, &check->report->areas, *area);
    for (size_t i = 0; i < LS_SIZE_CLASSES; i++)
        if (tally.census.sizes[i].blocks)
            LS_PUSH(check->arena, &check->report->size_classes, tally.census.sizes[i]);
}
