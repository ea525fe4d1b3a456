/* Puts a kind into a report. */
#include "scanner/kinds/kinds.h"

static const char *size_words(size_t size, struct ls_arena *arena)
{
    static const char units[] = "KMGTPE";
    if (size < 1024)
        return ls_arena_format(arena, "%zu-byte", size);
    unsigned power = (unsigned)__builtin_ctzll(size);
    size_t low = 1UL << power % 10;
    return ls_arena_format(arena, "%zu to %zu %ciB", low, 2 * low, units[power / 10 - 1]);
}

static uint32_t add_frame(struct ls_report *report, struct ls_frame frame, const char *name,
                          struct ls_arena *arena)
{
    frame.symbols =
        ls_arena_copy(arena, &(struct ls_symbol){name, "", "", 0}, sizeof *frame.symbols);
    frame.symbol_count = 1;
    return frame.symbols && LS_PUSH(arena, &report->frames, frame)
               ? (uint32_t)report->frames.count - 1
               : LS_NONE;
}

static uint32_t add_shape(struct ls_report *report, const struct ls_kind *kind,
                          struct ls_arena *arena)
{
    static const char *const words[] = {[LS_SHAPE_DATA] = "block of data",
                                        [LS_SHAPE_TEXT] = "text",
                                        [LS_SHAPE_POINTERS] = "block with pointers",
                                        [LS_SHAPE_NODE] = "node of a list or tree"};
    return add_frame(
        report, (struct ls_frame){.module = LS_NONE, .is_shape = true},
        ls_arena_format(arena, "%s %s", size_words(kind->size, arena), words[kind->shape]), arena);
}

static uint32_t add_pointee(const struct ls_pointees *pointees, uint32_t index,
                            struct ls_report *report)
{
    const struct ls_pointee *pointee = &pointees->list.items[index];
    const struct ls_describer *describer = &pointees->subject->describer;
    if (pointee->kind == LS_POINTEE_FUNCTION)
        return describer->frame(describer->context, pointee->address);
    struct ls_frame frame = {.module = LS_NONE, .is_type = pointee->kind == LS_POINTEE_TYPE};
    if (!frame.is_type) {
        frame.module = describer->module(describer->context, &pointee->module->loaded);
        frame.offset = pointee->address - pointee->module->loaded.slide;
    }
    return add_frame(report, frame, pointee->name, pointees->arena);
}

uint32_t ls_kind_describe(struct ls_kinds *kinds, uint32_t number, struct ls_report *report)
{
    struct ls_arena *arena = kinds->pointees.arena;
    if (arena->failed)
        return LS_NONE;
    struct ls_kind *kind = &kinds->list.items[number - kinds->first];
    if (kind->stack != LS_NONE)
        return kind->stack;
    struct ls_stack stack = {.frames = LS_NEW(arena, uint32_t, 2)};
    if (stack.frames && kind->shape != LS_SHAPE_TYPE)
        stack.frames[stack.depth++] = add_shape(report, kind, arena);
    if (stack.frames && kind->pointee != LS_NONE)
        stack.frames[stack.depth++] = add_pointee(&kinds->pointees, kind->pointee, report);
    if (!arena->failed && LS_PUSH(arena, &report->stacks, stack))
        kind->stack = (uint32_t)report->stacks.count - 1;
    return kind->stack;
}
