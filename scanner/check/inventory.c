/* What a snapshot says of all live blocks, not only the leaked ones. */
#include <string.h>

#include "scanner/check/areas.h"
#include "scanner/check/stages.h"

struct link_tally {
    struct ls_amount alone, shared, contested;
};

struct tally {
    struct ls_amount *by_stack;
    struct link_tally *by_link;
    const uint32_t *label; /* Blocks are visited in the order of their numbers. */
    struct ls_census census;
};

static void count_block(void *context, struct ls_place place, const struct ls_block *block)
{
    (void)place;
    struct tally *tally = context;
    struct ls_amount one = {(int64_t)block->size, 1};
    uint32_t label = *tally->label++;
    ls_amount_add(&tally->by_stack[block->stack], one);
    struct link_tally *link = &tally->by_link[label & ~LS_LABEL_FLAGS];
    ls_amount_add(label & LS_LABEL_FLAGS ? &link->shared : &link->alone, one);
    if ((label & LS_LABEL_FLAGS) == LS_LABEL_CONTESTED)
        ls_amount_add(&link->contested, one);
    ls_census_count(&tally->census, block);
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
        if (!root_of[link->start]) {
            add_root(check, &check->origins.list.items[link->root],
                     ls_paths_link(paths, link->start + 1));
            root_of[link->start] = (uint32_t)check->report->roots.count;
        }
        if (check->arena->failed)
            return;
        uint32_t root = root_of[link->start] - 1;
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
                                   .contested = tally->by_link[i + 1].contested});
    }
}

void ls_check_take_inventory(struct ls_check *check)
{
    struct ls_root_set *roots = &check->roots;
    const struct ls_paths *paths = &check->paths;
    struct tally tally = {
        .by_stack = LS_NEW(check->arena, struct ls_amount, check->subject->blocks.stack_limit),
        .by_link = ls_arena_alloc(check->arena, paths->links.count + 1UL, sizeof *tally.by_link),
        .label = paths->labels};
    ls_census_open(&tally.census, roots);
    if (check->arena->failed)
        return;
    ls_heap_each_block(&roots->heap, false, count_block, &tally);

    for (uint32_t id = 0; id < check->subject->blocks.stack_limit; id++) {
        uint32_t stack = tally.by_stack[id].blocks ? ls_check_stack(check, id) : LS_NONE;
        if (stack != LS_NONE)
            check->report->stacks.items[stack].totals[LS_LIVE] = tally.by_stack[id];
    }
    add_holders(check, &tally);
    LS_FOR_EACH (area, &tally.census.areas)
        LS_PUSH(check->arena, &check->report->areas, *area);
    for (size_t i = 0; i < LS_SIZE_CLASSES; i++)
        if (tally.census.sizes[i].blocks)
            LS_PUSH(check->arena, &check->report->size_classes, tally.census.sizes[i]);
}
