#include "command/narrow/narrow.h"

#include <string.h>

#include "command/base/console.h"
#include "command/base/must.h"
#include "command/narrow/fold.h"
#include "command/narrow/patterns.h"
#include "command/narrow/wrappers.h"

typedef bool frame_test_fn(const struct ls_report *, const struct ls_frame *, const char *pattern);

static bool is_in_function(const struct ls_report *report, const struct ls_frame *frame,
                           const char *pattern)
{
    for (uint32_t i = 0; i < frame->symbol_count; i++)
        if (ls_function_matches(pattern, &frame->symbols[i]))
            return true;
    return ls_address_matches(pattern, report, frame);
}

static bool is_in_module(const struct ls_report *report, const struct ls_frame *frame,
                         const char *pattern)
{
    return frame->module != LS_NONE &&
           ls_module_matches(pattern, &report->modules.items[frame->module]);
}

/* A mistyped name would otherwise look like a program that allocates nothing. */
static bool *matching_frames(const struct ls_report *report, const char *flag,
                             struct ls_words patterns, frame_test_fn *test, struct ls_arena *arena)
{
    bool *matching = LS_MUST_NEW(arena, bool, report->frames.count);
    LS_FOR_EACH (pattern, &patterns) {
        bool used = false;
        for (size_t i = 0; i < report->frames.count; i++)
            if (test(report, &report->frames.items[i], *pattern))
                used = matching[i] = true;
        if (!used)
            ls_say("%s %s matches no frame", flag, *pattern);
    }
    return matching;
}

static void drop_others(const struct ls_report *report, const bool *matching, bool *dropped)
{
    for (size_t i = 0; i < report->stacks.count; i++) {
        const struct ls_stack *stack = &report->stacks.items[i];
        uint32_t at = 0;
        while (at < stack->depth && !matching[stack->frames[at]])
            at++;
        dropped[i] |= at == stack->depth;
    }
}

/* Only detailed samples know their stacks, and of those only the bytes asked for. The sizes of the
 * whole process stay. */
static void filter_timeline(struct ls_report *report, const bool *dropped)
{
    size_t kept = 0;
    LS_FOR_EACH (sample, &report->timeline) {
        if (!sample->detailed)
            continue;
        struct ls_sample part = {.milliseconds = sample->milliseconds,
                                 .allocated_bytes = sample->allocated_bytes,
                                 .stack_bytes = sample->stack_bytes,
                                 .resident = sample->resident,
                                 .peak = sample->peak,
                                 .detailed = true,
                                 .stacks.items = sample->stacks.items};
        LS_FOR_EACH (entry, &sample->stacks) {
            if (!dropped[entry->stack]) {
                ls_amount_add(&part.useful, entry->live);
                part.stacks.items[part.stacks.count++] = *entry;
            }
        }
        report->timeline.items[kept++] = part;
    }
    report->timeline.count = kept;
}

static void clear_stack(struct ls_stack *stack)
{
    memset(stack->totals, 0, sizeof stack->totals);
    stack->estimated_leaks = stack->estimated_live = (struct ls_estimate){0};
}

/* Dropped stacks stay, without figures: the chains to other blocks still lead through them. */
static void clear_figures(struct ls_report *report, const bool *dropped)
{
    for (size_t i = 0; i < report->stacks.count; i++)
        if (dropped[i])
            clear_stack(&report->stacks.items[i]);
    LS_FOR_EACH (holder, &report->holders)
        if (dropped[holder->stack])
            holder->alone = holder->shared = (struct ls_amount){0};
    size_t kept = 0;
    LS_FOR_EACH (object, &report->objects)
        if (!dropped[object->stack])
            report->objects.items[kept++] = *object;
    report->objects.count = kept;
    LS_FOR_EACH (row, &report->resident)
        if (row->stack == LS_NONE || dropped[row->stack])
            *row = (struct ls_resident_row){.kind = row->kind, .stack = LS_NONE, .name = ""};
    filter_timeline(report, dropped);
}

static void announce(const struct ls_folding *folding, struct ls_request *request)
{
    LS_VECTOR(const char *) all = {0};
    LS_FOR_EACH (name, &request->alloc_fns)
        LS_MUST_PUSH(request->arena, &all, *name);
    const char *list = "";
    LS_FOR_EACH (name, &folding->wrappers) {
        LS_MUST_PUSH(request->arena, &all, *name);
        list = ls_arena_format(request->arena, "%s%s%s", list, *list ? ", " : "", *name);
    }
    if (*list)
        ls_say("--fold charges the callers of %s%s", list,
               folding->has_library ? ", and of the C and C++ libraries" : "");
    else
        ls_say("--fold found no wrappers%s; --alloc-fn names one",
               folding->has_library ? " but the C and C++ libraries" : "");
    request->alloc_fns = (struct ls_words){all.items, all.count};
}

static void note_whole(const struct ls_report *report, struct ls_request *request)
{
    request->unfiltered_leaks = ls_report_total(report, LS_DIRECT);
    ls_amount_add(&request->unfiltered_leaks, ls_report_total(report, LS_INDIRECT));
    int64_t in_rows = 0, in_areas = 0;
    LS_FOR_EACH (row, &report->resident)
        in_rows += row->bytes;
    LS_FOR_EACH (area, &report->areas)
        in_areas += area->resident;
    request->unfiltered_resident = report->resident.count ? in_rows : in_areas;
}

void ls_narrow_report(struct ls_report *report, struct ls_request *request)
{
    struct ls_arena *arena = request->arena;
    note_whole(report, request);
    /* Before the filters, which would take most of the evidence away. */
    struct ls_folding folding =
        request->fold ? ls_find_wrappers(report, arena) : (struct ls_folding){0};
    bool *dropped = LS_MUST_NEW(arena, bool, report->stacks.count);
    if (request->functions.count)
        drop_others(
            report,
            matching_frames(report, "--function", request->functions, is_in_function, arena),
            dropped);
    if (request->modules.count)
        drop_others(report,
                    matching_frames(report, "--module", request->modules, is_in_module, arena),
                    dropped);
    if (request->functions.count || request->modules.count)
        clear_figures(report, dropped);
    if (request->alloc_fns.count || request->fold)
        ls_charge_callers(
            report, request->alloc_fns,
            matching_frames(report, "--alloc-fn", request->alloc_fns, is_in_function, arena),
            folding.places, arena);
    if (request->fold)
        announce(&folding, request);
}
