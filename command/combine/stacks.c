/* Adds a report's modules, frames and stacks to a sum. */
#include "command/combine/addition.h"

static uint32_t add_module(struct ls_sum *sum, const struct ls_module *module)
{
    uint64_t key = ls_module_key(module);
    if (ls_map_get(&sum->modules, key) == LS_NONE) {
        struct ls_module *copy = LS_SUM_INSERT(sum, modules, key);
        if (copy)
            *copy = (struct ls_module){ls_sum_text(sum, module->path),
                                       ls_sum_text(sum, module->build_id), module->slide,
                                       module->unloaded};
    }
    return ls_map_get(&sum->modules, key);
}

/* Snapshots of one build differ in their names where only some machines had the debug files. */
static int naming_quality(const struct ls_frame *frame)
{
    return frame->symbol_count ? 1 + !!*frame->symbols->function + !!frame->symbols->line : 0;
}

static void copy_symbols(struct ls_sum *sum, struct ls_frame *to, const struct ls_frame *from)
{
    to->symbols = LS_NEW(sum->arena, struct ls_symbol, from->symbol_count);
    to->symbol_count = to->symbols ? from->symbol_count : 0;
    for (uint32_t at = 0; at < to->symbol_count; at++) {
        const struct ls_symbol *symbol = &from->symbols[at];
        to->symbols[at] = (struct ls_symbol){ls_sum_text(sum, symbol->function),
                                             ls_sum_text(sum, symbol->linkage),
                                             ls_sum_text(sum, symbol->file), symbol->line};
    }
}

static void learn_names(const struct ls_addition *addition, uint32_t frame)
{
    const struct ls_frame *from = &addition->from->frames.items[frame];
    struct ls_frame *to = &addition->sum->report.frames.items[addition->frames[frame]];
    if (naming_quality(from) > naming_quality(to))
        copy_symbols(addition->sum, to, from);
}

uint32_t ls_add_frame(const struct ls_addition *addition, uint32_t frame)
{
    if (addition->frames[frame] != LS_NONE)
        return addition->frames[frame];
    struct ls_sum *sum = addition->sum;
    const struct ls_frame *from = &addition->from->frames.items[frame];
    uint64_t key = ls_frame_key(addition->from, from);
    if (ls_map_get(&sum->frames, key) == LS_NONE) {
        struct ls_frame *copy = LS_SUM_INSERT(sum, frames, key);
        if (!copy)
            return LS_NONE;
        *copy = (struct ls_frame){
            .module = from->module == LS_NONE ? LS_NONE : addition->modules[from->module],
            .offset = from->offset,
            .is_hook = from->is_hook,
            .is_type = from->is_type,
            .is_shape = from->is_shape};
    }
    addition->frames[frame] = ls_map_get(&sum->frames, key);
    learn_names(addition, frame);
    return addition->frames[frame];
}

static uint32_t *add_frames(const struct ls_addition *addition, const uint32_t *from,
                            uint32_t depth)
{
    uint32_t *frames = LS_NEW(addition->sum->arena, uint32_t, depth);
    for (uint32_t at = 0; frames && at < depth; at++)
        frames[at] = ls_add_frame(addition, from[at]);
    return frames;
}

/* A story is that of one block, so the first that a record is given stands. */
static void add_story(const struct ls_addition *addition, struct ls_stack *to,
                      const struct ls_stack *from)
{
    struct ls_sum *sum = addition->sum;
    if (to->event_count || !from->event_count || addition->subtract)
        return;
    to->events = ls_arena_copy(sum->arena, from->events, from->event_count * sizeof *to->events);
    to->event_count = to->events ? from->event_count : 0;
    for (uint32_t at = 0; at < to->event_count; at++) {
        struct ls_event *event = &to->events[at];
        event->holder = ls_sum_text(sum, event->holder);
        event->reason = ls_sum_text(sum, event->reason);
        event->frames = add_frames(addition, event->frames, event->depth);
        event->holder_frames = add_frames(addition, event->holder_frames, event->holder_depth);
    }
}

static void add_estimates(const struct ls_addition *addition, struct ls_stack *to,
                          const struct ls_stack *from)
{
    ls_add_amount(addition, &to->estimated_leaks.amount, from->estimated_leaks.amount);
    ls_add_amount(addition, &to->estimated_leaks.variance, from->estimated_leaks.variance);
    ls_add_amount(addition, &to->estimated_live.amount, from->estimated_live.amount);
    ls_add_amount(addition, &to->estimated_live.variance, from->estimated_live.variance);
    to->likeness = to->likeness ? to->likeness : from->likeness;
}

static uint32_t add_stack(const struct ls_addition *addition, const struct ls_stack *from,
                          uint64_t key, struct ls_map *with_leakers)
{
    struct ls_sum *sum = addition->sum;
    if (ls_map_get(&sum->stacks, key) == LS_NONE) {
        uint32_t *frames = add_frames(addition, from->frames, from->depth);
        struct ls_stack *copy = frames ? LS_SUM_INSERT(sum, stacks, key) : NULL;
        if (!copy)
            return LS_NONE;
        *copy = (struct ls_stack){.frames = frames, .depth = from->depth, .cut = from->cut};
    }
    uint32_t index = ls_map_get(&sum->stacks, key);
    for (size_t total = 0; total < LS_TOTAL_COUNT; total++)
        ls_add_amount(addition, &sum->report.stacks.items[index].totals[total],
                      from->totals[total]);
    add_estimates(addition, &sum->report.stacks.items[index], from);
    ls_add_leakers(addition, &sum->report.stacks.items[index], from,
                   ls_map_get(with_leakers, key) != LS_NONE);
    if (from->leakers.count)
        ls_map_put(with_leakers, addition->scratch, key, index);
    add_story(addition, &sum->report.stacks.items[index], from);
    return index;
}

void ls_add_stacks(struct ls_addition *addition, const uint64_t *keys)
{
    const struct ls_report *from = addition->from;
    addition->modules = LS_NEW(addition->scratch, uint32_t, from->modules.count);
    addition->frames = LS_NEW(addition->scratch, uint32_t, from->frames.count);
    addition->stacks = LS_NEW(addition->scratch, uint32_t, from->stacks.count);
    if (!addition->modules || !addition->frames || !addition->stacks)
        return;
    for (size_t at = 0; at < from->modules.count; at++)
        addition->modules[at] = add_module(addition->sum, &from->modules.items[at]);
    for (uint32_t at = 0; at < from->frames.count; at++) {
        addition->frames[at] =
            ls_map_get(&addition->sum->frames, ls_frame_key(from, &from->frames.items[at]));
        if (addition->frames[at] != LS_NONE)
            learn_names(addition, at);
    }
    struct ls_map with_leakers = {0};
    for (size_t at = 0; at < from->stacks.count; at++)
        addition->stacks[at] =
            add_stack(addition, &from->stacks.items[at], keys[at], &with_leakers);
}
