#include "command/combine/sum.h"

#include <string.h>

#include "command/combine/addition.h"
#include "command/load/validate.h"
#include "scanner/base/sort.h"
#include "scanner/names/function_names.h"

enum { MOST_PROBLEMS = 100 };

const char *ls_sum_text(struct ls_sum *sum, const char *text)
{
    return ls_arena_text(sum->arena, text, strlen(text));
}

void ls_add_figure(const struct ls_addition *addition, int64_t *total, int64_t figure)
{
    if (__builtin_add_overflow(*total, addition->subtract ? -figure : figure, total))
        addition->sum->overflowed = true;
}

void ls_add_amount(const struct ls_addition *addition, struct ls_amount *total,
                   struct ls_amount amount)
{
    ls_add_figure(addition, &total->bytes, amount.bytes);
    ls_add_figure(addition, &total->blocks, amount.blocks);
}

static void keep_if_common(struct ls_sum *sum, const char **kept, const char *text)
{
    if (!sum->terms)
        *kept = ls_sum_text(sum, text);
    else if (strcmp(*kept, text) != 0)
        *kept = "";
}

/* What is subtracted does not change whose figures these are. */
static void add_description(const struct ls_addition *addition)
{
    struct ls_sum *sum = addition->sum;
    struct ls_report *to = &sum->report;
    const struct ls_report *from = addition->from;
    to->profiled = from->profiled && (to->profiled || !sum->terms);
    if (__builtin_add_overflow(to->peak_slack, from->peak_slack, &to->peak_slack))
        to->peak_slack = INT64_MAX;
    to->is_sampled |= from->is_sampled;
    to->is_lower_bound |= from->is_lower_bound;
    to->only_new |= from->only_new;
    to->resident_estimated |= from->resident_estimated;
    to->is_tree |= from->is_tree;
    to->is_difference |= addition->subtract;
    if (addition->subtract)
        return;
    keep_if_common(sum, &to->program, from->program);
    keep_if_common(sum, &to->command, from->command);
    keep_if_common(sum, &to->directory, from->directory);
    keep_if_common(sum, &to->allocator, from->allocator);
    to->pid = sum->terms ? 0 : from->pid;
    to->unix_time = from->unix_time > to->unix_time ? from->unix_time : to->unix_time;
    to->milliseconds =
        from->milliseconds > to->milliseconds ? from->milliseconds : to->milliseconds;
    to->page_size = (uint32_t)ls_max(to->page_size, from->page_size);
    to->max_frames = (uint32_t)ls_max(to->max_frames, from->max_frames);
    ls_add_figure(addition, &to->processes, from->processes);
}

static void add_problems(struct ls_sum *sum, const struct ls_term *term)
{
    LS_FOR_EACH (problem, &term->report->problems) {
        uint64_t key = ls_key_text(0, *problem);
        size_t count = sum->report.problems.count;
        if (count > MOST_PROBLEMS || ls_map_get(&sum->problems, key) != LS_NONE)
            continue;
        const char **kept = LS_SUM_INSERT(sum, problems, key);
        if (kept && count == MOST_PROBLEMS)
            *kept = "further problems are not listed";
        else if (kept)
            *kept = ls_arena_format(sum->arena, "%s: %s", term->name, *problem);
    }
}

static void add_suppressions(const struct ls_addition *addition)
{
    struct ls_sum *sum = addition->sum;
    LS_FOR_EACH (rule, &addition->from->suppressions) {
        uint64_t key =
            ls_key_text(ls_key_text(rule->line, ls_file_name(rule->file)), rule->pattern);
        uint32_t index = ls_map_get(&sum->suppressions, key);
        struct ls_suppression_use *kept = index == LS_NONE ? LS_SUM_INSERT(sum, suppressions, key)
                                                           : &sum->report.suppressions.items[index];
        if (!kept)
            return;
        if (index == LS_NONE)
            *kept = (struct ls_suppression_use){.pattern = ls_sum_text(sum, rule->pattern),
                                                .file = ls_sum_text(sum, rule->file),
                                                .line = rule->line};
        ls_add_amount(addition, &kept->matched, rule->matched);
    }
}

ls_error ls_sum_add(struct ls_sum *sum, const struct ls_term *term, struct ls_arena *scratch)
{
    if (term->report->is_difference)
        return ls_arena_format(sum->arena, "%s: it is a difference, not a check", term->name);
    struct ls_addition addition = {
        .sum = sum, .from = term->report, .subtract = term->subtract, .scratch = scratch};
    add_description(&addition);
    add_problems(sum, term);
    add_suppressions(&addition);
    if (term->stack_keys)
        ls_add_stacks(&addition, term->stack_keys);
    if (!sum->arena->failed && !scratch->failed)
        ls_add_holders(&addition);
    ls_add_regions(&addition);
    sum->terms++;
    return sum->arena->failed || scratch->failed ? "out of memory" : NULL;
}

ls_error ls_sum_merge(struct ls_sum *sum, const struct ls_report *report, const char *name,
                      struct ls_arena *scratch)
{
    sum->stack_index.arena = sum->arena;
    struct ls_term term = {report, name, ls_index_stacks(&sum->stack_index, report, scratch),
                           false};
    return ls_sum_add(sum, &term, scratch);
}

/* A profile of only some of the terms would pass for one of all. */
static void drop_profile(struct ls_report *report)
{
#define NEEDS_PROFILE(constant, key, needs_profile) needs_profile,
    static const bool needs_profile[] = {LS_TOTALS(NEEDS_PROFILE)};
    LS_FOR_EACH (stack, &report->stacks)
        for (size_t total = 0; total < LS_TOTAL_COUNT; total++)
            if (needs_profile[total])
                stack->totals[total] = (struct ls_amount){0};
}

ls_error ls_sum_finish(struct ls_sum *sum)
{
    if (!sum->report.profiled)
        drop_profile(&sum->report);
    if (sum->lacks_resident)
        sum->report.resident.count = 0;
    LS_SORT(&sum->report.size_classes, ls_compare_first_word, NULL);
    if (sum->overflowed)
        return "the figures are too large to add up";
    const char *fault =
        sum->report.is_difference ? NULL : ls_validate_report(&sum->report, sum->arena);
    return fault ? ls_arena_format(sum->arena, "in the sum, %s", fault) : NULL;
}
