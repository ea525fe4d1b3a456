#include "command/match/known_leaks.h"

#include <inttypes.h>
#include <string.h>

#include "command/match/pairing.h"
#include "scanner/names/function_names.h"

static struct ls_amount scaled(struct ls_amount amount, int64_t part, int64_t parts)
{
    int64_t blocks = ls_share(amount.blocks, part, parts);
    return (struct ls_amount){blocks ? ls_share(amount.bytes, blocks, amount.blocks) : 0, blocks};
}

static void keep_only_unpaired(struct ls_report *report, const struct ls_side *found,
                               struct ls_baseline_outcome *outcome)
{
    bool any_indirect = false;
    LS_FOR_EACH (leak, &found->entries)
        any_indirect |= leak->kind == LS_INDIRECT && leak->unpaired.blocks;
    LS_FOR_EACH (leak, &found->entries) {
        struct ls_amount *totals = report->stacks.items[leak->stack].totals;
        struct ls_amount all = totals[leak->kind];
        outcome->known.bytes += all.bytes - leak->unpaired.bytes;
        outcome->known.blocks += all.blocks - leak->unpaired.blocks;
        totals[leak->kind] = leak->unpaired;
        if (leak->kind != LS_DIRECT)
            continue;
        totals[LS_HELD] =
            scaled(totals[LS_HELD], any_indirect ? leak->unpaired.blocks : 0, all.blocks);
        totals[LS_CYCLE] = scaled(totals[LS_CYCLE], leak->unpaired.blocks, all.blocks);
    }
}

/* The first two of the program's own functions, since the first is often a wrapper. */
static const char *describe_stack(const struct ls_report *report, const struct ls_stack *stack,
                                  struct ls_arena *arena)
{
    const char *text = "";
    struct ls_step_walk walk = {.report = report, .stack = stack};
    for (struct ls_step step; ls_step_next(&walk, &step);) {
        const struct ls_symbol *symbol = step.symbol;
        if (!symbol || step.frame->is_hook || ls_is_cxx_library(symbol->file))
            continue;
        if (*text)
            return ls_arena_format(arena, "%s, called from %s", text, symbol->function);
        text = symbol->line ? ls_arena_format(arena, "%s (%s:%" PRIu32 ")", symbol->function,
                                              ls_file_name(symbol->file), symbol->line)
                            : symbol->function;
    }
    return *text ? text : "code without names";
}

static bool passes_through(const struct ls_report *report, const struct ls_stack *stack,
                           const char *program)
{
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        uint32_t module = report->frames.items[stack->frames[depth]].module;
        if (module != LS_NONE &&
            !strcmp(ls_file_name(report->modules.items[module].path), ls_file_name(program)))
            return true;
    }
    return false;
}

static void list_fixed(const struct ls_side *known, const struct ls_report *report,
                       struct ls_arena *arena, struct ls_baseline_outcome *outcome)
{
    outcome->of_many_processes = known->report->processes > 1;
    LS_FOR_EACH (leak, &known->entries) {
        const struct ls_stack *stack = &known->report->stacks.items[leak->stack];
        if (!leak->unpaired.blocks ||
            (outcome->of_many_processes && !passes_through(known->report, stack, report->program)))
            continue;
        ls_amount_add(&outcome->fixed, leak->unpaired);
        LS_PUSH(arena, &outcome->fixed_places,
                ls_arena_format(arena, "%" PRId64 " byte(s) in %" PRId64 " object(s) from %s",
                                leak->unpaired.bytes, leak->unpaired.blocks,
                                describe_stack(known->report, stack, arena)));
    }
}

ls_error ls_subtract_known_leaks(struct ls_report *report, const struct ls_report *baseline,
                                 struct ls_arena *arena, struct ls_baseline_outcome *outcome)
{
    struct ls_arena scratch = {0};
    struct ls_pairing pairing = ls_pairing_of(baseline, report, &scratch);
    ls_pair_leaks(&pairing);
    bool done = !scratch.failed;
    *outcome = (struct ls_baseline_outcome){0};
    if (done)
        keep_only_unpaired(report, &pairing.later, outcome);
    /* A report that leaves leaks out cannot tell that one is gone. */
    if (done && !report->only_new && !report->problems.count)
        list_fixed(&pairing.earlier, report, arena, outcome);
    ls_arena_release(&scratch);
    return done ? NULL : "out of memory";
}
