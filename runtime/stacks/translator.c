#include "runtime/stacks/translator.h"

#include "runtime/stacks/frames.h"
#include "runtime/stacks/modules.h"
#include "runtime/stacks/store.h"

#define HOOK_SYMBOL(constant, name, linkage) {name, linkage, "", 0},

bool ls_translator_open(struct ls_translator *translator, struct ls_report *report,
                        struct ls_arena *arena)
{
    *translator = (struct ls_translator){
        .report = report, .arena = arena, .stack_limit = ls_stack_id_limit()};
    translator->stack_indexes = LS_NEW(arena, uint32_t, translator->stack_limit);
    return translator->stack_indexes;
}

static uint32_t note(struct ls_translator *translator, struct ls_map *indexes, uint32_t id,
                     size_t count)
{
    return ls_map_put(indexes, translator->arena, id, (uint32_t)count - 1) ? (uint32_t)count - 1
                                                                           : LS_NONE;
}

uint32_t ls_translate_module(struct ls_translator *translator, uint32_t id)
{
    uint32_t index = ls_map_get(&translator->module_indexes, id);
    if (!id || index != LS_NONE)
        return index;
    const struct ls_known_module *known = ls_known_module(id);
    struct ls_report *report = translator->report;
    if (!LS_PUSH(translator->arena, &report->modules,
                 (struct ls_module){known->path, known->build_id, known->slide, !known->loads}))
        return LS_NONE;
    return note(translator, &translator->module_indexes, id, report->modules.count);
}

uint32_t ls_translate_frame(struct ls_translator *translator, uint32_t id)
{
    static const struct ls_symbol hook_symbols[] = {LS_HOOKS(HOOK_SYMBOL)};
    uint32_t index = ls_map_get(&translator->frame_indexes, id);
    if (!id || index != LS_NONE)
        return index;
    const struct ls_code_frame *code = ls_code_frame(id);
    struct ls_frame frame = {.module = ls_translate_module(translator, code->module),
                             .offset = code->offset,
                             .is_hook = code->hook_plus_one};
    if (frame.is_hook) {
        frame.symbols = ls_arena_copy(translator->arena, &hook_symbols[code->hook_plus_one - 1],
                                      sizeof *frame.symbols);
        frame.symbol_count = frame.symbols != NULL;
    }
    if (!LS_PUSH(translator->arena, &translator->report->frames, frame))
        return LS_NONE;
    return note(translator, &translator->frame_indexes, id, translator->report->frames.count);
}

uint32_t ls_translate_stack_index(struct ls_translator *translator, uint32_t id)
{
    if (translator->stack_indexes[id])
        return translator->stack_indexes[id] - 1;
    struct ls_stack stack = {0};
    stack.depth = (uint32_t)ls_stack_frames(id, NULL, 0, &stack.cut);
    stack.frames = LS_NEW(translator->arena, uint32_t, stack.depth);
    if (!stack.frames)
        return LS_NONE;
    ls_stack_frames(id, stack.frames, stack.depth, &stack.cut);
    for (uint32_t i = 0; i < stack.depth; i++)
        stack.frames[i] = ls_translate_frame(translator, stack.frames[i]);
    if (translator->arena->failed ||
        !LS_PUSH(translator->arena, &translator->report->stacks, stack))
        return LS_NONE;
    translator->stack_indexes[id] = (uint32_t)translator->report->stacks.count;
    return translator->stack_indexes[id] - 1;
}

struct ls_stack *ls_translate_stack(struct ls_translator *translator, uint32_t id)
{
    uint32_t index = ls_translate_stack_index(translator, id);
    return index == LS_NONE ? NULL : &translator->report->stacks.items[index];
}
