#include "command/narrow/wrappers.h"

#include <string.h>

#include "command/analysis/places.h"
#include "command/analysis/regroup.h"
#include "command/combine/addition.h"
#include "command/narrow/patterns.h"
#include "scanner/base/hash.h"
#include "scanner/writers/stack_text.h"

/* How one function, inlined or not, matched. A pattern with `*` counts only next to the allocator:
 * "std::*" is meant to skip a container's insides, not everything that a std::thread runs. */
enum match { NO_MATCH, NEXT_TO_ALLOCATOR, ANYWHERE };

struct rewrite {
    struct ls_report *report;
    struct ls_arena *arena;
    uint8_t **matches; /* For each old frame: NULL, or an enum match for each symbol. */
    struct ls_map hooks, remainders;
};

struct position {
    uint32_t depth, symbol;
};

/* A frame without a name is one place too. */
static uint32_t place_count(const struct ls_frame *frame)
{
    return (uint32_t)ls_max(frame->symbol_count, 1);
}

static uint8_t *match_symbols(const struct rewrite *rewrite, const struct ls_frame *frame,
                              struct ls_words names)
{
    uint8_t *matches = LS_MUST_NEW(rewrite->arena, uint8_t, place_count(frame));
    LS_FOR_EACH (name, &names)
        if (ls_address_matches(*name, rewrite->report, frame))
            matches[place_count(frame) - 1] = ANYWHERE;
    for (uint32_t i = 0; i < frame->symbol_count; i++) {
        LS_FOR_EACH (name, &names) {
            /* A star among the parameters is a pointer. */
            bool is_wild = (*name)[strcspn(*name, "*(")] == '*';
            if (ls_function_matches(*name, &frame->symbols[i]))
                matches[i] = (uint8_t)ls_max(matches[i], is_wild ? NEXT_TO_ALLOCATOR : ANYWHERE);
        }
    }
    return matches;
}

/* The outermost wrapper. Its depth is LS_NONE if there is none. */
static struct position find_wrapper(const struct rewrite *rewrite, const struct ls_stack *stack,
                                    uint32_t folded)
{
    struct position found = {LS_NONE, 0};
    bool adjacent = true;
    uint32_t place = 0;
    for (uint32_t depth = ls_first_caller(rewrite->report, stack); depth < stack->depth; depth++) {
        uint32_t frame = stack->frames[depth];
        const uint8_t *matches = rewrite->matches[frame];
        for (uint32_t i = 0; i < place_count(&rewrite->report->frames.items[frame]); i++) {
            enum match match = place++ < folded ? ANYWHERE : matches ? matches[i] : NO_MATCH;
            adjacent = match == ANYWHERE || (adjacent && match == NEXT_TO_ALLOCATOR);
            if (adjacent)
                found = (struct position){depth, i};
        }
    }
    return found;
}

static uint32_t add_frame(struct rewrite *rewrite, struct ls_map *known, uint64_t key,
                          struct ls_frame frame)
{
    uint32_t index = ls_must_intern(known, rewrite->arena, key, rewrite->report->frames.count);
    if (index == rewrite->report->frames.count) {
        frame.symbols = ls_must(ls_arena_copy(rewrite->arena, frame.symbols,
                                              frame.symbol_count * sizeof *frame.symbols));
        LS_MUST_PUSH(rewrite->arena, &rewrite->report->frames, frame);
    }
    return index;
}

/* One frame for a wrapper, whichever of its lines allocated. */
static uint32_t hook_frame(struct rewrite *rewrite, struct ls_frame frame, uint32_t symbol)
{
    const struct ls_symbol *known = ls_symbol_of(&frame, symbol);
    struct ls_symbol name = {known->function, known->linkage, "", 0};
    if (!*name.function)
        name.function = ls_address_name(rewrite->report, &frame, rewrite->arena);
    frame.is_hook = true;
    frame.symbols = &name;
    frame.symbol_count = 1;
    return add_frame(rewrite, &rewrite->hooks,
                     ls_hash_bytes(name.function, strlen(name.function), frame.module), frame);
}

/* What is left of a frame outside an inlined wrapper. It is known by its source lines, because each
 * allocation inside the wrapper has an address of its own. */
static uint32_t remainder_frame(struct rewrite *rewrite, struct ls_frame frame, uint32_t symbol)
{
    frame.symbols += symbol + 1;
    frame.symbol_count -= symbol + 1;
    uint64_t key = frame.module;
    for (uint32_t i = 0; i < frame.symbol_count; i++) {
        const struct ls_symbol *outer = &frame.symbols[i];
        key = ls_hash_bytes(outer->function, strlen(outer->function), key);
        key = ls_hash_bytes(outer->file, strlen(outer->file), key);
        key = ls_hash_bytes(&outer->line, sizeof outer->line, key);
    }
    return add_frame(rewrite, &rewrite->remainders, key, frame);
}

static void shorten(struct rewrite *rewrite, struct ls_stack *stack, uint32_t folded)
{
    struct position wrapper = find_wrapper(rewrite, stack, folded);
    if (wrapper.depth == LS_NONE)
        return;
    struct ls_frame frame = rewrite->report->frames.items[stack->frames[wrapper.depth]];
    uint32_t *frames = LS_MUST_NEW(rewrite->arena, uint32_t, stack->depth - wrapper.depth + 1);
    uint32_t depth = 0;
    frames[depth++] = hook_frame(rewrite, frame, wrapper.symbol);
    if (wrapper.symbol + 1 < frame.symbol_count)
        frames[depth++] = remainder_frame(rewrite, frame, wrapper.symbol);
    for (uint32_t i = wrapper.depth + 1; i < stack->depth; i++)
        frames[depth++] = stack->frames[i];
    stack->frames = frames;
    stack->depth = depth;
}

static void add_estimate(struct ls_estimate *sum, struct ls_estimate more)
{
    ls_amount_add(&sum->amount, more.amount);
    ls_amount_add(&sum->variance, more.variance);
}

static void merge_stack(struct ls_stack *to, const struct ls_stack *from, struct ls_arena *arena)
{
    for (size_t total = 0; total < LS_TOTAL_COUNT; total++)
        ls_amount_add(&to->totals[total], from->totals[total]);
    add_estimate(&to->estimated_leaks, from->estimated_leaks);
    add_estimate(&to->estimated_live, from->estimated_live);
    ls_add_leakers(&(struct ls_addition){.sum = &(struct ls_sum){.arena = arena}}, to, from, true);
    to->likeness = to->likeness ? to->likeness : from->likeness;
    if (!to->event_count) {
        to->events = from->events;
        to->event_count = from->event_count;
    }
}

/* Returns each old stack's new index. */
static uint32_t *merge_stacks(struct ls_report *report, struct ls_arena *arena)
{
    uint32_t *moved = LS_MUST_NEW(arena, uint32_t, report->stacks.count);
    struct ls_map known = {0};
    size_t kept = 0;
    for (size_t i = 0; i < report->stacks.count; i++) {
        struct ls_stack stack = report->stacks.items[i];
        uint64_t key = ls_hash_bytes(stack.frames, stack.depth * sizeof *stack.frames, stack.cut);
        moved[i] = ls_must_intern(&known, arena, key, kept);
        if (moved[i] == kept)
            report->stacks.items[kept++] = stack;
        else
            merge_stack(&report->stacks.items[moved[i]], &stack, arena);
    }
    report->stacks.count = kept;
    return moved;
}

/* The leaks of merged stacks become one root. Returns each root's new index. */
static uint32_t *merge_roots(struct ls_report *report, const uint32_t *moved_stacks,
                             struct ls_arena *arena)
{
    uint32_t *moved = LS_MUST_NEW(arena, uint32_t, report->roots.count);
    struct ls_map leaks = {0};
    size_t kept = 0;
    for (size_t i = 0; i < report->roots.count; i++) {
        struct ls_root root = report->roots.items[i];
        for (uint32_t k = 0; k < root.cycle_length; k++)
            root.cycle[k] = moved_stacks[root.cycle[k]];
        moved[i] = (uint32_t)kept;
        if (root.stack != LS_NONE) {
            root.stack = moved_stacks[root.stack];
            moved[i] = ls_must_intern(&leaks, arena, root.stack, kept);
        }
        if (moved[i] == kept)
            report->roots.items[kept++] = root;
        else if (root.cycle_length)
            report->roots.items[moved[i]] = root;
    }
    report->roots.count = kept;
    return moved;
}

void ls_charge_callers(struct ls_report *report, struct ls_words names, const bool *has_wrapper,
                       const uint32_t *folded, struct ls_arena *arena)
{
    struct rewrite rewrite = {report, arena,
                              .matches = LS_MUST_NEW(arena, uint8_t *, report->frames.count)};
    for (size_t i = 0; i < report->frames.count; i++)
        if (has_wrapper[i])
            rewrite.matches[i] = match_symbols(&rewrite, &report->frames.items[i], names);
    for (size_t i = 0; i < report->stacks.count; i++)
        if (!ls_stack_is_kind(report, &report->stacks.items[i]))
            shorten(&rewrite, &report->stacks.items[i], folded ? folded[i] : 0);

    const uint32_t *moved = merge_stacks(report, arena);
    LS_FOR_EACH (holder, &report->holders)
        holder->stack = moved[holder->stack];
    ls_regroup_holders(report, merge_roots(report, moved, arena), arena);
    LS_FOR_EACH (object, &report->objects)
        object->stack = moved[object->stack];
    LS_FOR_EACH (row, &report->resident)
        if (row->stack != LS_NONE)
            row->stack = moved[row->stack];
    LS_FOR_EACH (sample, &report->timeline)
        LS_FOR_EACH (entry, &sample->stacks)
            entry->stack = moved[entry->stack];
}
