#include "command/match/identity.h"

#include <string.h>

#include "scanner/base/hash.h"

uint64_t ls_key_text(uint64_t key, const char *text)
{
    return ls_hash_bytes(text, strlen(text), key);
}

uint64_t ls_key_number(uint64_t key, uint64_t number)
{
    const uint64_t both[] = {key, number};
    return ls_hash_bytes(both, sizeof both, 0);
}

uint64_t ls_module_key(const struct ls_module *module)
{
    return *module->build_id ? ls_key_text(0, module->build_id) : ls_key_text(1, module->path);
}

uint64_t ls_frame_key(const struct ls_report *report, const struct ls_frame *frame)
{
    /* A hook's address depends on where the runtime was loaded. */
    if (frame->is_hook && frame->symbol_count)
        return ls_key_text(0, frame->symbols[0].function);
    const struct ls_module *module =
        frame->module == LS_NONE ? NULL : &report->modules.items[frame->module];
    uint64_t key = ls_key_number(module ? ls_module_key(module) : 0, frame->offset);
    if (module && *module->build_id)
        return key;
    /* Without a build id, only the names tell that other code now lies at this address. */
    for (uint32_t at = 0; at < frame->symbol_count; at++)
        key = ls_key_number(ls_key_text(key, frame->symbols[at].function), frame->symbols[at].line);
    return key;
}

static uint64_t line_key(const struct ls_report *report, const struct ls_frame *frame)
{
    if (frame->is_hook || frame->module == LS_NONE || !frame->symbol_count || !frame->symbols->line)
        return ls_frame_key(report, frame);
    uint64_t key = ls_module_key(&report->modules.items[frame->module]);
    for (const struct ls_symbol *at = frame->symbols; at < frame->symbols + frame->symbol_count;
         at++)
        key = ls_key_number(ls_key_text(ls_key_text(key, at->function), at->file), at->line);
    return key;
}

typedef uint64_t frame_key_fn(const struct ls_report *report, const struct ls_frame *frame);

static uint64_t *stack_keys(const struct ls_report *report, frame_key_fn *frame_key,
                            struct ls_arena *arena)
{
    uint64_t *frame_keys = LS_NEW(arena, uint64_t, report->frames.count);
    uint64_t *keys = LS_NEW(arena, uint64_t, report->stacks.count);
    if (!frame_keys || !keys)
        return NULL;
    for (size_t at = 0; at < report->frames.count; at++)
        frame_keys[at] = frame_key(report, &report->frames.items[at]);
    for (size_t at = 0; at < report->stacks.count; at++) {
        const struct ls_stack *stack = &report->stacks.items[at];
        keys[at] = stack->cut;
        for (uint32_t depth = 0; depth < stack->depth; depth++)
            keys[at] = ls_key_number(keys[at], frame_keys[stack->frames[depth]]);
    }
    return keys;
}

uint64_t *ls_stack_keys(const struct ls_report *report, struct ls_arena *arena)
{
    return stack_keys(report, ls_frame_key, arena);
}

uint64_t *ls_stack_line_keys(const struct ls_report *report, struct ls_arena *arena)
{
    return stack_keys(report, line_key, arena);
}
