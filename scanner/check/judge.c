/* Decides which leaks count, and totals them by stack. */
#include <string.h>

#include "runtime/check/job.h"
#include "runtime/options/settings.h"
#include "scanner/base/hash.h"
#include "scanner/suppress/suppressions.h"

/* Unlike an id or an address, this is the same in every run. */
static uint64_t *rank_stacks(struct ls_job *job)
{
    const struct ls_translator *translator = &job->translator;
    uint64_t *ranks = LS_NEW(&job->arena, uint64_t, translator->stack_limit);
    for (size_t i = 0; ranks && i < job->leaks.count; i++) {
        uint32_t id = job->leaks.items[i].stack;
        if (ranks[id])
            continue;
        const struct ls_stack *stack = &job->report.stacks.items[translator->stack_indexes[id] - 1];
        for (uint32_t depth = 0; depth < stack->depth; depth++) {
            const struct ls_frame *frame = &job->report.frames.items[stack->frames[depth]];
            if (!frame->is_hook && frame->module != LS_NONE)
                ranks[id] = ls_hash_bytes(&frame->offset, sizeof frame->offset, ranks[id]);
        }
    }
    return ranks;
}

static void read_suppressions(struct ls_job *job, struct ls_suppressions *set)
{
    const char *built_in = job->program_suppressions;
    ls_error problem = ls_settings.suppressions_problem;
    if (!problem && ls_settings.suppressions.size)
        problem = ls_suppressions_parse(set, ls_settings.suppressions,
                                        ls_settings.options.suppressions, &job->arena);
    if (!problem && built_in)
        problem = ls_suppressions_parse(
            set, (struct ls_bytes){(const uint8_t *)built_in, strlen(built_in)},
            "__lsan_default_suppressions", &job->arena);
    if (problem)
        ls_job_add_problem(job, problem);
    ls_suppressions_list(set, &job->report, &job->arena);
}

/* Returns whether any leak was excused. */
static bool suppress(struct ls_job *job, const struct ls_suppressions *set)
{
    enum { UNASKED, NO_RULE, FIRST_RULE };
    uint32_t(*answers)[2] = ls_arena_alloc(&job->arena, job->report.stacks.count, sizeof *answers);
    struct ls_suppressor suppressor = ls_suppressor_of(set, &job->report, &job->arena);
    bool any = false;
    for (size_t i = 0; !job->arena.failed && i < job->leaks.count; i++) {
        struct ls_leak *leak = &job->leaks.items[i];
        uint32_t stack = ls_translate_stack_index(&job->translator, leak->stack);
        bool direct = leak->owner == i;
        uint32_t *answer = &answers[stack][direct];
        if (*answer == UNASKED)
            *answer = FIRST_RULE +
                      ls_suppressor_match(&suppressor, &job->report.stacks.items[stack], direct);
        if (*answer != NO_RULE) {
            ls_amount_add(&job->report.suppressions.items[*answer - FIRST_RULE].matched,
                          (struct ls_amount){(int64_t)leak->size, 1});
            any = leak->excused = true;
        }
    }
    return any;
}

static void count_leak(struct ls_job *job, size_t index)
{
    const struct ls_leak *leak = &job->leaks.items[index];
    struct ls_amount one = {(int64_t)leak->size, 1};
    uint32_t stack = ls_translate_stack_index(&job->translator, leak->stack);
    struct ls_amount *totals = job->report.stacks.items[stack].totals;
    bool only_new = job->request->only_new;
    if (leak->excused) {
        ls_amount_add(&totals[LS_SUPPRESSED], one);
        return;
    }
    if (only_new && (leak->flags & LS_BLOCK_REPORTED))
        return;
    const struct ls_leak *owner = &job->leaks.items[leak->owner];
    ls_amount_add(&totals[owner == leak ? LS_DIRECT : LS_INDIRECT], one);
    if (leak->stands_for_cycle)
        ls_amount_add(&totals[LS_CYCLE], one);
    if (owner != leak && !(only_new && (owner->flags & LS_BLOCK_REPORTED)))
        ls_amount_add(&ls_translate_stack(&job->translator, owner->stack)->totals[LS_HELD], one);
    if (ls_settings.options.report_objects)
        LS_PUSH(&job->arena, &job->report.objects,
                (struct ls_object){leak->address, leak->size, stack, owner == leak});
    struct ls_job_result *result = job->result;
    if (!(leak->flags & LS_BLOCK_REPORTED) && result->found_count < result->found_room)
        result->found[result->found_count++] = (struct ls_found_block){leak->address, leak->stack};
}

static bool has_leaks_to_show(const struct ls_job *job)
{
    for (size_t i = 0; i < job->leaks.count; i++)
        if (!job->request->only_new || !(job->leaks.items[i].flags & LS_BLOCK_REPORTED))
            return true;
    return false;
}

void ls_job_judge(struct ls_job *job)
{
    const struct ls_options *options = &ls_settings.options;
    struct ls_suppressions set = {0};
    read_suppressions(job, &set);
    if (!has_leaks_to_show(job))
        job->leaks.count = 0;

    const char *unnamed = NULL;
    bool needs_names = job->leaks.count && (set.rules.count || *options->baseline);
    if (!job->arena.failed &&
        (needs_names || (options->symbolize && (job->leaks.count || ls_job_wants_snapshot(job))))) {
        struct ls_command command = ls_find_command(&job->arena);
        unnamed = ls_name_report(&job->report, &command, &job->arena);
    }
    job->naming_problem = unnamed;
    if (job->arena.failed || !job->leaks.count)
        return;

    const uint64_t *ranks = rank_stacks(job);
    if (ranks)
        ls_leaks_classify(&job->leaks, ranks, &job->arena);
    if (set.rules.count && suppress(job, &set)) {
        ls_leaks_spread_excuses(&job->leaks, &job->arena);
        ls_leaks_classify(&job->leaks, ranks, &job->arena);
    }
    for (size_t i = 0; !job->arena.failed && i < job->leaks.count; i++)
        count_leak(job, i);
    if (unnamed && set.rules.count && job->leaks.order.count)
        ls_job_add_problem(
            job, ls_arena_format(
                     &job->arena,
                     "suppressions that need files or inlined functions could not be applied: %s",
                     unnamed));
}
