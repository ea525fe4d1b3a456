#include "command/explain/trace/linux/tail_calls.h"

#include "command/base/must.h"
#include "scanner/base/hash.h"

enum { SEARCHED_BYTES = 4096, MOST_FUNCTIONS = 32 };

struct chase {
    struct ls_remote *remote;
    uintptr_t goal;
    const struct ls_remote_module *goal_module;
    unsigned functions, ways;
    struct ls_tail_calls way, found;
};

/* Through the procedure linkage table, if it leads there. */
static uintptr_t resolve(const struct ls_remote *remote, uintptr_t target)
{
    uint8_t code[LS_CODE_BEFORE] = {0};
    ls_remote_read(remote, target, code, sizeof code);
    uintptr_t entry = ls_stub_entry(code, target);
    return entry ? ls_remote_word(remote, entry) : target;
}

/* A hook jumps on within the runtime. */
static bool is_goal(const struct chase *chase, uintptr_t function)
{
    return function == chase->goal || (chase->goal_module && chase->goal_module->is_runtime &&
                                       ls_range_has(chase->goal_module->span, function));
}

static bool is_function(struct ls_remote *remote, uintptr_t address)
{
    const struct ls_mapping *mapping = ls_remote_mapping(remote, address);
    return mapping && mapping->executable && !ls_remote_is_opaque(remote, address) &&
           ls_function_around(remote, address) == address;
}

/* Instructions are not told apart, but other bytes hardly ever aim at a function's very start. */
/* NOLINTNEXTLINE(misc-no-recursion): at most LS_MOST_TAIL_CALLS deep. */
static void search(struct chase *chase, uintptr_t function)
{
    struct ls_remote *remote = chase->remote;
    uint8_t code[SEARCHED_BYTES];
    size_t size = ls_remote_read(remote, function, code, sizeof code);
    uint32_t depth = chase->way.count++;
    chase->functions++;
    for (size_t at = 0; at + LS_CODE_BEFORE <= size; at++) {
        uintptr_t target = ls_jump_target(code + at, function + at);
        if (!target || !ls_remote_mapping(remote, target))
            continue;
        if (ls_function_around(remote, function + at) != function)
            break;
        target = resolve(remote, target);
        chase->way.jumps[depth] = function + at;
        if (is_goal(chase, target) && !chase->ways++)
            chase->found = chase->way;
        else if (!is_goal(chase, target) && target != function && depth + 1 < LS_MOST_TAIL_CALLS &&
                 chase->functions < MOST_FUNCTIONS && is_function(remote, target))
            search(chase, target);
    }
    chase->way.count--;
}

/* Where several ways lead on, only the function that was called is certain. */
static struct ls_tail_calls find_between(struct ls_remote *remote, uintptr_t call, uintptr_t goal)
{
    uint8_t before[LS_CODE_BEFORE] = {0};
    ls_remote_read(remote, call + 1 - sizeof before, before, sizeof before);
    struct chase chase = {remote, goal, ls_remote_module_at(remote, goal), 0, 0, {0}, {0}};
    uintptr_t called = ls_call_target(before, call + 1);
    called = called ? resolve(remote, called) : 0;
    if (!goal || !called || is_goal(&chase, called) || !is_function(remote, called))
        return (struct ls_tail_calls){0};
    search(&chase, called);
    return chase.ways == 1 ? chase.found : (struct ls_tail_calls){1, {called}};
}

static struct ls_tail_calls between(struct ls_remote *remote, uintptr_t call, uintptr_t goal)
{
    uint64_t key = ls_hash_word(call) ^ goal;
    uint32_t known = ls_map_get(&remote->tail_call_index, key);
    if (known == LS_NONE) {
        struct ls_tail_calls found = find_between(remote, call, goal);
        known =
            ls_must_intern(&remote->tail_call_index, remote->arena, key, remote->tail_calls.count);
        LS_MUST_PUSH(remote->arena, &remote->tail_calls, found);
    }
    return remote->tail_calls.items[known];
}

void ls_frames_keep(struct ls_seen_stack *stack, struct ls_remote *remote,
                    const struct ls_live_frames *frames, uint32_t first)
{
    stack->hook = NULL;
    stack->depth = 0;
    uint32_t at = first;
    for (; at < frames->depth && stack->depth + LS_MOST_TAIL_CALLS < LS_SEEN_DEPTH; at++) {
        struct ls_tail_calls calls =
            at ? between(remote, frames->at[at].code, frames->at[at - 1].function)
               : (struct ls_tail_calls){0};
        while (calls.count) {
            stack->spots[stack->depth] = ls_remote_spot(remote, calls.jumps[--calls.count]);
            stack->spots[stack->depth++].is_inferred = true;
        }
        stack->spots[stack->depth++] = ls_remote_spot(remote, frames->at[at].code);
    }
    stack->cut = !frames->is_whole || at < frames->depth;
}
