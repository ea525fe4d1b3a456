#include "runtime/check/inventory.h"

#include <string.h>

#include "runtime/stacks/frames.h"
#include "runtime/stacks/modules.h"
#include "scanner/roots/areas.h"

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

static void add_root(struct ls_job *job, const struct ls_origin *origin,
                     const struct ls_link *start, const struct ls_survey *survey)
{
    struct ls_root root = {.kind = origin->kind,
                           .name = ls_arena_text(&job->arena, origin->name, strlen(origin->name)),
                           .module = LS_NONE,
                           .frame = LS_NONE,
                           .stack = LS_NONE,
                           .thread_name = "",
                           .words = {start->offset, start->end}};
    if (origin->module != LS_NONE)
        root.module = ls_translate_module(
            &job->translator, ls_module_id(&survey->modules.items[origin->module].loaded));
    if (origin->code)
        root.frame = ls_translate_frame(&job->translator, ls_frame_intern(origin->code));
    if (origin->thread != LS_NONE) {
        root.thread = survey->threads.items[origin->thread].state->id;
        root.thread_name = ls_thread_name(job->process, root.thread, &job->arena);
    }
    LS_PUSH(&job->arena, &job->report.roots, root);
}

/* A link is made after its parent, so holders come in that order too. */
static void add_holders(struct ls_job *job, const struct ls_scan *scan,
                        const struct ls_survey *survey, const struct tally *tally)
{
    const struct ls_trail *trail = scan->marking.trail;
    uint32_t *root_of = LS_NEW(&job->arena, uint32_t, trail->links.count);
    uint32_t *holder_of = LS_NEW(&job->arena, uint32_t, trail->links.count);
    for (uint32_t i = 0; !job->arena.failed && i < trail->links.count; i++) {
        const struct ls_link *link = ls_trail_link(trail, i + 1);
        holder_of[i] = LS_NONE;
        if (link->stack == LS_NONE)
            continue;
        if (!root_of[link->start]) {
            add_root(job, &scan->origins.list.items[link->root],
                     ls_trail_link(trail, link->start + 1), survey);
            root_of[link->start] = (uint32_t)job->report.roots.count;
        }
        if (job->arena.failed)
            return;
        uint32_t root = root_of[link->start] - 1;
        ls_extent_cover(&job->report.roots.items[root].rivals,
                        (struct ls_extent){~link->rivals_offset_inverted, link->rivals_end});
        holder_of[i] = (uint32_t)job->report.holders.count;
        LS_PUSH(&job->arena, &job->report.holders,
                (struct ls_holder){.root = root,
                                   .stack = ls_translate_stack_index(&job->translator, link->stack),
                                   .parent = holder_of[link->parent],
                                   .linked = link->linked,
                                   .alone = tally->by_link[i + 1].alone,
                                   .shared = tally->by_link[i + 1].shared,
                                   .contested = tally->by_link[i + 1].contested});
    }
}

void ls_take_inventory(struct ls_job *job, const struct ls_scan *scan, struct ls_survey *survey)
{
    const struct ls_trail *trail = scan->marking.trail;
    struct tally tally = {
        .by_stack = LS_NEW(&job->arena, struct ls_amount, job->translator.stack_limit),
        .by_link = ls_arena_alloc(&job->arena, trail->links.count + 1UL, sizeof *tally.by_link),
        .label = trail->labels};
    ls_census_open(&tally.census, survey, &job->process_pages);
    if (job->arena.failed)
        return;
    ls_heap_each_block(&survey->heap, false, count_block, &tally);

    for (uint32_t id = 0; id < job->translator.stack_limit; id++) {
        struct ls_stack *stack =
            tally.by_stack[id].blocks ? ls_translate_stack(&job->translator, id) : NULL;
        if (stack)
            stack->totals[LS_LIVE] = tally.by_stack[id];
    }
    add_holders(job, scan, survey, &tally);
    LS_FOR_EACH (area, &tally.census.areas)
        LS_PUSH(&job->arena, &job->report.areas, *area);
    for (size_t i = 0; i < LS_SIZE_CLASSES; i++)
        if (tally.census.sizes[i].blocks)
            LS_PUSH(&job->arena, &job->report.size_classes, tally.census.sizes[i]);
}
