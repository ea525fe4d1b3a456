/* Adds a report's roots and holders to a sum. */
#include <string.h>

#include "command/combine/addition.h"
#include "scanner/base/hash.h"
#include "scanner/names/function_names.h"

static uint32_t mapped(const uint32_t *places, uint32_t index)
{
    return index == LS_NONE ? LS_NONE : places[index];
}

static uint64_t function_key(const struct ls_report *report, const struct ls_frame *frame)
{
    /* The outermost symbol is the function that owns the frame. */
    const char *name = frame->symbol_count ? frame->symbols[frame->symbol_count - 1].function : "";
    if (!*name)
        return ls_frame_key(report, frame);
    return ls_hash_bytes(name, ls_name_length_without_suffix(name), 0);
}

/* Thread ids, addresses and build ids play no part, so a root is the same in the next run. */
static uint64_t root_key(const struct ls_addition *addition, const struct ls_root *root)
{
    const struct ls_report *report = addition->from;
    uint64_t key = ls_key_text(root->kind, root->name);
    if (root->module != LS_NONE)
        key = ls_key_text(key, ls_file_name(report->modules.items[root->module].path));
    /* A part that awaits its name means something only in its own build. */
    if (root->words.end) {
        key = ls_key_number(ls_key_number(key, mapped(addition->modules, root->module)),
                            root->words.start);
        key = ls_key_number(key, root->words.end - root->words.start > sizeof(uint64_t));
    }
    if (root->frame != LS_NONE)
        key = ls_key_number(key, function_key(report, &report->frames.items[root->frame]));
    return ls_key_number(key, mapped(addition->stacks, root->stack));
}

static void copy_cycle(const struct ls_addition *addition, struct ls_root *to,
                       const struct ls_root *from)
{
    to->cycle = LS_NEW(addition->sum->arena, uint32_t, from->cycle_length);
    to->cycle_length = to->cycle ? from->cycle_length : 0;
    to->cycle_blocks = from->cycle_blocks;
    for (uint32_t at = 0; at < to->cycle_length; at++)
        to->cycle[at] = addition->stacks[from->cycle[at]];
}

static uint32_t add_root(const struct ls_addition *addition, const struct ls_root *from)
{
    struct ls_sum *sum = addition->sum;
    uint64_t key = root_key(addition, from);
    if (ls_map_get(&sum->roots, key) == LS_NONE) {
        struct ls_root *copy = LS_SUM_INSERT(sum, roots, key);
        if (!copy)
            return LS_NONE;
        *copy = (struct ls_root){
            .kind = from->kind,
            .name = ls_sum_text(sum, from->name),
            .module = mapped(addition->modules, from->module),
            .frame = from->frame == LS_NONE ? LS_NONE : ls_add_frame(addition, from->frame),
            .stack = mapped(addition->stacks, from->stack),
            .thread = from->thread,
            .thread_name = ls_sum_text(sum, from->thread_name)};
    }
    uint32_t index = ls_map_get(&sum->roots, key);
    struct ls_root *root = &sum->report.roots.items[index];
    if (root->thread != from->thread)
        root->thread = 0;
    if (strcmp(root->thread_name, from->thread_name) != 0)
        root->thread_name = "";
    ls_extent_cover(&root->words, from->words);
    ls_extent_cover(&root->rivals, from->rivals);
    if (!root->cycle_length && from->cycle_length)
        copy_cycle(addition, root, from);
    return index;
}

/* `placed` has the holder's root, stack, parent and sharer as they lie in the sum. */
static uint32_t add_holder(const struct ls_addition *addition, const struct ls_holder *from,
                           struct ls_holder placed)
{
    struct ls_sum *sum = addition->sum;
    uint64_t key = (uint64_t)placed.root << 32 | placed.stack;
    if (ls_map_get(&sum->holders, key) == LS_NONE) {
        struct ls_holder *copy = LS_SUM_INSERT(sum, holders, key);
        if (!copy)
            return LS_NONE;
        *copy = placed;
    }
    uint32_t index = ls_map_get(&sum->holders, key);
    struct ls_holder *holder = &sum->report.holders.items[index];
    holder->linked |= from->linked;
    ls_add_amount(addition, &holder->alone, from->alone);
    ls_add_amount(addition, &holder->shared, from->shared);
    ls_add_amount(addition, &holder->contested, from->contested);
    return index;
}

void ls_add_holders(const struct ls_addition *addition)
{
    const struct ls_report *from = addition->from;
    uint32_t *roots = LS_NEW(addition->scratch, uint32_t, from->roots.count);
    uint32_t *holders = LS_NEW(addition->scratch, uint32_t, from->holders.count);
    if (!roots || !holders)
        return;
    for (size_t at = 0; at < from->roots.count; at++)
        roots[at] = add_root(addition, &from->roots.items[at]);
    for (size_t at = 0; at < from->holders.count; at++) {
        const struct ls_holder *holder = &from->holders.items[at];
        holders[at] = add_holder(addition, holder,
                                 (struct ls_holder){.root = roots[holder->root],
                                                    .stack = addition->stacks[holder->stack],
                                                    .parent = mapped(holders, holder->parent),
                                                    .sharer = mapped(roots, holder->sharer)});
    }
}
