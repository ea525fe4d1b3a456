/* Decides which leaks count, and totals them by stack. */
#include "scanner/base/hash.h"
#include "scanner/check/stages.h"

/* Unlike an id or an address, this is the same in every run. */
static uint64_t *rank_stacks(struct ls_check *check)
{
    uint64_t *ranks = LS_NEW(check->arena, uint64_t, check->subject->blocks.stack_limit);
    for (size_t i = 0; ranks && i < check->leaks.count; i++) {
        uint32_t id = check->leaks.items[i].stack;
        if (ranks[id])
            continue;
        const struct ls_stack *stack = &check->report->stacks.items[ls_check_stack(check, id)];
        for (uint32_t depth = 0; depth < stack->depth; depth++) {
            const struct ls_frame *frame = &check->report->frames.items[stack->frames[depth]];
            if (!frame->is_hook && frame->module != LS_NONE)
                ranks[id] = ls_hash_bytes(&frame->offset, sizeof frame->offset, ranks[id]);
        }
    }
    return ranks;
}

/* The index of the rule that excuses a stack's direct or indirect leaks, or LS_NONE. */
static uint32_t rule_for(struct ls_check *check, struct ls_suppressor *suppressor,
                         const struct ls_stack *stack, bool direct)
{
    const struct ls_check_options *options = check->options;
    struct ls_rule_cache *cache = options->rule_cache;
    uint64_t key = cache ? ls_rule_cache_key(check->report, stack, direct, options->rules_hash) : 0;
    uint32_t rule;
    if (cache && ls_rule_cache_get(cache, key, &rule) &&
        (rule == LS_NONE || rule < options->suppressions.rules.count))
        return rule;
    if (!suppressor->set) {
        ls_check_name_frames(check, true);
        *suppressor = ls_suppressor_of(&options->suppressions, check->report, check->arena);
    }
    rule = ls_suppressor_match(suppressor, stack, direct);
    if (cache && !check->naming_problem && !check->arena->failed)
        ls_rule_cache_put(cache, key, rule);
    return rule;
}

/* Returns whether any leak was excused. */
static bool suppress(struct ls_check *check)
{
    enum { UNASKED, NO_RULE, FIRST_RULE };
    uint32_t(*answers)[2] =
        ls_arena_alloc(check->arena, check->report->stacks.count, sizeof *answers);
    struct ls_suppressor suppressor = {0};
    bool any = false;
    for (size_t i = 0; !check->arena->failed && i < check->leaks.count; i++) {
        struct ls_leak *leak = &check->leaks.items[i];
        uint32_t stack = ls_check_stack(check, leak->stack);
        bool direct = leak->owner == i;
        uint32_t *answer = &answers[stack][direct];
        if (*answer == UNASKED)
            *answer = FIRST_RULE +
                      rule_for(check, &suppressor, &check->report->stacks.items[stack], direct);
        if (*answer != NO_RULE) {
            ls_amount_add(&check->report->suppressions.items[*answer - FIRST_RULE].matched,
                          (struct ls_amount){(int64_t)leak->size, 1});
            any = leak->excused = true;
        }
    }
    return any;
}

static void count_leak(struct ls_check *check, size_t index)
{
    const struct ls_leak *leak = &check->leaks.items[index];
    struct ls_amount one = {(int64_t)leak->size, 1};
    uint32_t stack = ls_check_stack(check, leak->stack);
    struct ls_amount *totals = check->report->stacks.items[stack].totals;
    bool only_new = check->options->only_new;
    if (leak->excused) {
        ls_amount_add(&totals[LS_SUPPRESSED], one);
        return;
    }
    if (only_new && (leak->flags & LS_BLOCK_REPORTED))
        return;
    const struct ls_leak *owner = &check->leaks.items[leak->owner];
    ls_amount_add(&totals[owner == leak ? LS_DIRECT : LS_INDIRECT], one);
    if (leak->stands_for_cycle)
        ls_amount_add(&totals[LS_CYCLE], one);
    if (owner != leak && !(only_new && (owner->flags & LS_BLOCK_REPORTED)))
        ls_amount_add(
            &check->report->stacks.items[ls_check_stack(check, owner->stack)].totals[LS_HELD], one);
    if (check->options->list_objects)
        LS_PUSH(check->arena, &check->report->objects,
                (struct ls_object){leak->address, leak->size, stack, owner == leak, ""});
}

void ls_check_judge(struct ls_check *check)
{
    const struct ls_suppressions *set = &check->options->suppressions;
    ls_suppressions_list(set, check->report, check->arena);
    if (check->arena->failed || !check->leaks.count)
        return;
    const uint64_t *ranks = rank_stacks(check);
    if (ranks)
        ls_leaks_classify(&check->leaks, ranks, check->arena);
    if (set->rules.count && suppress(check)) {
        ls_leaks_spread_excuses(&check->leaks, check->arena);
        ls_leaks_classify(&check->leaks, ranks, check->arena);
    }
    for (size_t i = 0; !check->arena->failed && i < check->leaks.count; i++)
        count_leak(check, i);
    if (check->naming_problem && check->leaks.order.count)
        ls_report_add_problem(
            check->report,
            ls_arena_format(
                check->arena,
                "suppressions that need files or inlined functions could not be applied: %s",
                check->naming_problem),
            check->arena);
}
