/* A wrapper does nothing but allocate, and its callers choose the size. So it has few lines that
 * allocate, each of them straight from the allocator or another wrapper, and its blocks' sizes
 * differ from caller to caller. A constructor has a line whose size is the same for all.
 *
 * Each round judges the functions that are now next to the allocator. */
#include "command/narrow/fold.h"

#include <string.h>

#include "command/analysis/cost.h"
#include "command/analysis/places.h"
#include "scanner/names/function_names.h"

enum {
    MOST_ROUNDS = 8,
    MOST_LINES = 3,
    /* The more lies between a function and the allocator, the more callers it must show. */
    LEAST_CALLERS = 2,
    LEAST_CALLERS_FAR_UP = 4,
    FAR_UP = 2,
};
static const double least_size_ratio = 1.25;

enum role {
    ORDINARY,
    LIBRARY, /* The C and C++ libraries allocate only for their callers. */
    RELAY,   /* Like a wrapper, but with one caller. It is folded only along with that. */
    WRAPPER,
};

/* What one round learns of a line that allocates, and of a function. */
struct line {
    uint32_t callers;
    double smallest, largest; /* Of the callers' mean sizes. */
};

struct shape {
    uint32_t lines, most_callers, height;
    bool does_more, has_relay, has_fixed_size, has_chosen_size;
};

/* The blocks that one line allocated for one caller. */
struct call {
    uint32_t line;
    double bytes, blocks;
};

struct finder {
    struct ls_places places;
    uint8_t *roles; /* For each function. */
};

struct round {
    struct ls_arena arena;
    struct shape *shapes;
    struct ls_map known_calls;
    LS_VECTOR(struct call) calls;
};

static uint32_t function_of(const struct finder *finder, uint32_t place)
{
    return finder->places.places.items[place].function;
}

static bool is_in_language_library(const struct ls_report *report,
                                   const struct ls_function *function)
{
    return function->owner == LS_CXX_LIBRARY_CODE || !strcmp(function->name, "_start") ||
           (function->module != LS_NONE &&
            ls_is_system_library(ls_file_name(report->modules.items[function->module].path)));
}

/* Where few stacks are left, as in a report of leaks alone, the name is the only evidence. */
static bool is_named_as_allocator(const char *name)
{
    static const char *const words[] = {"malloc", "calloc",  "realloc", "memalign",
                                        "strdup", "strndup", "memdup"};
    struct ls_bytes identifier = ls_name_identifier(name);
    for (size_t i = 0; i < LS_COUNT_OF(words); i++) {
        size_t length = strlen(words[i]);
        if (identifier.size >= length &&
            !strncasecmp((const char *)identifier.data + identifier.size - length, words[i],
                         length))
            return true;
    }
    return false;
}

static bool allocates(const struct ls_report *report, const struct ls_stack *stack)
{
    return !ls_stack_is_kind(report, stack) && (ls_amount_present(stack->totals[LS_ALLOCATED]) ||
                                                !ls_amount_present(stack->totals[LS_FREED]));
}

static void note_call(struct round *round, uint32_t line, uint32_t caller, struct ls_amount amount)
{
    uint32_t index = ls_must_intern(&round->known_calls, &round->arena, ls_pair(line, caller),
                                    round->calls.count);
    if (index == round->calls.count)
        LS_MUST_PUSH(&round->arena, &round->calls, (struct call){.line = line});
    round->calls.items[index].bytes += (double)ls_magnitude(amount.bytes);
    round->calls.items[index].blocks += (double)ls_magnitude(amount.blocks);
}

static void study_stack(const struct finder *finder, struct round *round,
                        const struct ls_stack *stack)
{
    struct ls_steps steps = ls_stack_places(&finder->places, stack);
    size_t top = 0;
    uint32_t height = 0;
    bool after_relay = false;
    for (enum role role;
         top < steps.count && (role = finder->roles[function_of(finder, steps.items[top])]);
         top++) {
        height += role != LIBRARY;
        after_relay = role == LIBRARY ? after_relay : role == RELAY;
    }
    if (top + 1 >= steps.count)
        return;
    struct shape *shape = &round->shapes[function_of(finder, steps.items[top])];
    shape->height = (uint32_t)ls_max(shape->height, height);
    shape->has_relay |= after_relay;
    note_call(round, steps.items[top], steps.items[top + 1],
              stack->totals[finder->places.report->profiled ? LS_ALLOCATED : LS_LIVE]);
    for (size_t at = top + 1; at < steps.count; at++)
        round->shapes[function_of(finder, steps.items[at])].does_more = true;
}

static void study_lines(const struct finder *finder, struct round *round)
{
    struct line *lines = LS_MUST_NEW(&round->arena, struct line, finder->places.places.count);
    LS_FOR_EACH (call, &round->calls) {
        struct line *line = &lines[call->line];
        line->callers++;
        if (!call->blocks || !call->bytes)
            continue;
        double size = call->bytes / call->blocks;
        line->smallest = !line->largest || size < line->smallest ? size : line->smallest;
        line->largest = size > line->largest ? size : line->largest;
    }
    for (uint32_t place = 0; place < finder->places.places.count; place++) {
        const struct line *line = &lines[place];
        struct shape *shape = &round->shapes[function_of(finder, place)];
        shape->lines += line->callers > 0;
        shape->most_callers = (uint32_t)ls_max(shape->most_callers, line->callers);
        shape->has_fixed_size |= line->callers > 1 && line->smallest == line->largest;
        shape->has_chosen_size |= line->largest > least_size_ratio * line->smallest;
    }
}

static enum role role_of(const struct shape *shape, const char *name)
{
    if (!shape->lines || shape->does_more)
        return ORDINARY;
    if (is_named_as_allocator(name))
        return WRAPPER;
    if (shape->lines > MOST_LINES || shape->has_fixed_size)
        return ORDINARY;
    if (shape->most_callers == 1)
        return shape->lines == 1 && shape->height < FAR_UP ? RELAY : ORDINARY;
    bool far_up = shape->has_relay || shape->height >= FAR_UP;
    return shape->has_chosen_size &&
                   shape->most_callers >= (far_up ? LEAST_CALLERS_FAR_UP : LEAST_CALLERS)
               ? WRAPPER
               : ORDINARY;
}

/* Gives false if it found nothing new. */
static bool run_round(struct finder *finder)
{
    const struct ls_report *report = finder->places.report;
    struct round round = {0};
    round.shapes = LS_MUST_NEW(&round.arena, struct shape, finder->places.functions.count);
    LS_FOR_EACH (stack, &report->stacks)
        if (allocates(report, stack))
            study_stack(finder, &round, stack);
    study_lines(finder, &round);
    bool found = false;
    for (size_t i = 0; i < finder->places.functions.count; i++) {
        if (finder->roles[i] == ORDINARY) {
            finder->roles[i] = role_of(&round.shapes[i], finder->places.functions.items[i].name);
            found |= finder->roles[i] != ORDINARY;
        }
    }
    ls_arena_release(&round.arena);
    return found;
}

/* Some caller must be left to charge. */
static uint32_t folded_places(const struct finder *finder, struct ls_steps steps)
{
    uint32_t folded = 0;
    for (uint32_t at = 0; at < steps.count && steps.items[at] >= LS_FIRST_REAL_PLACE; at++) {
        enum role role = finder->roles[function_of(finder, steps.items[at])];
        if (role == ORDINARY)
            return folded;
        if (role == WRAPPER || (role == LIBRARY && folded == at))
            folded = at + 1;
    }
    return folded < steps.count && steps.items[folded] >= LS_FIRST_REAL_PLACE ? folded : 0;
}

struct ls_folding ls_find_wrappers(const struct ls_report *report, struct ls_arena *arena)
{
    struct finder finder = {ls_places_of(report, arena), NULL};
    size_t functions = finder.places.functions.count;
    finder.roles = LS_MUST_NEW(arena, uint8_t, functions);
    for (size_t i = 0; i < functions; i++)
        if (is_in_language_library(report, &finder.places.functions.items[i]))
            finder.roles[i] = LIBRARY;
    for (int round = 0; round < MOST_ROUNDS && run_round(&finder);)
        round++;

    struct ls_folding folding = {.places = LS_MUST_NEW(arena, uint32_t, report->stacks.count)};
    bool *listed = LS_MUST_NEW(arena, bool, functions);
    for (size_t i = 0; i < report->stacks.count; i++) {
        struct ls_steps steps = ls_stack_places(&finder.places, &report->stacks.items[i]);
        folding.places[i] = folded_places(&finder, steps);
        for (uint32_t at = 0; at < folding.places[i]; at++) {
            uint32_t function = function_of(&finder, steps.items[at]);
            if (finder.roles[function] == LIBRARY)
                folding.has_library = true;
            else if (!listed[function])
                LS_MUST_PUSH(arena, &folding.wrappers,
                             finder.places.functions.items[function].name);
            listed[function] = true;
        }
    }
    return folding;
}
