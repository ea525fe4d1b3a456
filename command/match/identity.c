#include "command/match/identity.h"

#include <string.h>

#include "command/match/fingerprint.h"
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

static uint64_t source_key(const struct ls_report *report, const struct ls_frame *frame)
{
    if (frame->is_hook || frame->module == LS_NONE || !frame->symbol_count || !frame->symbols->line)
        return ls_frame_key(report, frame);
    uint64_t key = 0;
    for (const struct ls_symbol *at = frame->symbols; at < frame->symbols + frame->symbol_count;
         at++)
        key = ls_key_number(ls_key_text(ls_key_text(key, at->function), at->file), at->line);
    return key;
}

static bool is_main(const struct ls_frame *frame)
{
    return frame->symbol_count && !strcmp(frame->symbols[frame->symbol_count - 1].function, "main");
}

static uint64_t key_by_frames(const struct ls_report *report, const struct ls_stack *stack,
                              enum ls_level level, const uint64_t *frame_keys)
{
    uint64_t key = 0;
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        key = ls_key_number(key, frame_keys[stack->frames[depth]]);
        if (level == LS_SAME_SOURCE && is_main(&report->frames.items[stack->frames[depth]]))
            return key;
    }
    return ls_key_number(key, stack->cut);
}

static uint64_t key_by_steps(const struct ls_report *report, const struct ls_stack *stack,
                             enum ls_level level)
{
    uint64_t key = ls_stack_fingerprint(report, stack);
    struct ls_step_walk walk = {.report = report, .stack = stack};
    for (struct ls_step step; level == LS_SAME_LINES && ls_step_next(&walk, &step);)
        key = ls_key_number(key, ls_step_line(&step));
    return key;
}

uint64_t *ls_stack_keys(const struct ls_report *report, enum ls_level level, struct ls_arena *arena)
{
    bool by_frames = level <= LS_SAME_SOURCE;
    uint64_t *frame_keys = LS_NEW(arena, uint64_t, report->frames.count);
    uint64_t *keys = LS_NEW(arena, uint64_t, report->stacks.count);
    if (!frame_keys || !keys)
        return NULL;
    for (size_t at = 0; by_frames && at < report->frames.count; at++)
        frame_keys[at] = (level == LS_SAME_SOURCE ? source_key : ls_frame_key)(
            report, &report->frames.items[at]);
    for (size_t at = 0; at < report->stacks.count; at++) {
        const struct ls_stack *stack = &report->stacks.items[at];
        keys[at] = by_frames ? key_by_frames(report, stack, level, frame_keys)
                             : key_by_steps(report, stack, level);
    }
    return keys;
}

uint64_t *ls_index_stacks(struct ls_stack_index *index, const struct ls_report *report,
                          struct ls_arena *scratch)
{
    uint64_t *keys = ls_stack_keys(report, LS_SAME_ADDRESSES, scratch);
    const uint64_t *sources = ls_stack_keys(report, LS_SAME_SOURCE, scratch);
    for (size_t at = 0; keys && sources && at < report->stacks.count; at++) {
        uint32_t number = ls_map_get(&index->by_addresses, keys[at]);
        uint32_t alike = ls_map_get(&index->by_source, sources[at]);
        if (number == LS_NONE)
            number = alike == LS_NONE ? index->count++ : alike;
        ls_map_put(&index->by_addresses, index->arena, keys[at], number);
        if (alike == LS_NONE)
            ls_map_put(&index->by_source, index->arena, sources[at], number);
        keys[at] = number;
    }
    return sources ? keys : NULL;
}
