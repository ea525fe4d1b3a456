#include "command/match/resemblance.h"

#include <string.h>

#include "scanner/names/function_names.h"

/* The most functions in a row that may be hidden. */
enum { LONGEST_GAP = 16 };

struct position {
    const struct ls_call_path *path;
    size_t at;
};

struct ls_call_path ls_call_path_of(const struct ls_report *report, const struct ls_stack *stack,
                                    struct ls_arena *arena)
{
    struct ls_call_path path = {.report = report};
    struct ls_step_walk walk = {.report = report, .stack = stack};
    for (struct ls_step step; ls_step_next(&walk, &step);)
        LS_PUSH(arena, &path.steps, step);
    path.cut = stack->cut && !walk.reached_main;
    return path;
}

static bool is_in_cxx_library(const struct ls_report *report, const struct ls_step *step)
{
    if (step->frame->is_hook || step->frame->module == LS_NONE)
        return false;
    return ls_is_cxx_library(step->symbol ? step->symbol->file
                                          : report->modules.items[step->frame->module].path);
}

void ls_call_path_drop_cxx_library(struct ls_call_path *path)
{
    size_t kept = 0;
    LS_FOR_EACH (step, &path->steps)
        if (!is_in_cxx_library(path->report, step) &&
            (!kept || path->steps.items[kept - 1].hash != step->hash))
            path->steps.items[kept++] = *step;
    path->steps.count = kept;
}

static bool is_at_end(struct position position)
{
    return position.at >= position.path->steps.count;
}

static const struct ls_step *step_at(struct position position)
{
    return &position.path->steps.items[position.at];
}

/* gcc records neither mangled name, scope nor parameters for an inlined C++ function that is local
 * to its file. What remains can still have brackets: "operator()", "make<(anonymous)::T>". */
static bool are_spellings_of_one_name(const struct ls_symbol *left, const struct ls_symbol *right)
{
    if (!*left->linkage == !*right->linkage && strpbrk(left->function, ":(") &&
        strpbrk(right->function, ":("))
        return false;
    struct ls_bytes a = ls_name_identifier(left->function);
    struct ls_bytes b = ls_name_identifier(right->function);
    return a.size == b.size && !memcmp(a.data, b.data, a.size);
}

static const struct ls_module *module_at(struct position position)
{
    uint32_t module = step_at(position)->frame->module;
    return module == LS_NONE ? NULL : &position.path->report->modules.items[module];
}

static bool are_in_two_builds_of_one_module(struct position left, struct position right)
{
    const struct ls_module *a = module_at(left);
    const struct ls_module *b = module_at(right);
    if (!a || !b || (*a->build_id && !strcmp(a->build_id, b->build_id)))
        return false;
    return !strcmp(ls_file_name(a->path), ls_file_name(b->path)) ||
           (!strcmp(a->path, left.path->report->program) &&
            !strcmp(b->path, right.path->report->program));
}

static bool are_alike(struct position left, struct position right)
{
    const struct ls_step *a = step_at(left);
    const struct ls_step *b = step_at(right);
    if (a->hash == b->hash)
        return true;
    if (a->symbol && b->symbol)
        return are_spellings_of_one_name(a->symbol, b->symbol);
    return !a->symbol && !b->symbol && are_in_two_builds_of_one_module(left, right);
}

/* Skips functions of `fuller` that the other stack has no way to show: its caller has no debug
 * information to record inlining, or makes the same call, which then ended in a jump. */
static bool skip_hidden_functions(struct position *fuller, struct position other)
{
    const struct ls_symbol *caller = step_at(other)->symbol;
    struct position next = *fuller;
    while (caller && ++next.at <= fuller->at + LONGEST_GAP && !is_at_end(next)) {
        const struct ls_symbol *candidate = step_at(next)->symbol;
        if (candidate && (!caller->line || caller->line == candidate->line) &&
            are_alike(next, other)) {
            *fuller = next;
            return true;
        }
    }
    return false;
}

bool ls_call_paths_resemble(const struct ls_call_path *left, const struct ls_call_path *right)
{
    struct position a = {left, 0};
    struct position b = {right, 0};
    for (; !is_at_end(a) && !is_at_end(b); a.at++, b.at++)
        if (!are_alike(a, b) && !skip_hidden_functions(&a, b) && !skip_hidden_functions(&b, a))
            return false;
    /* The hook alone says nothing. */
    if (a.at < 2 || b.at < 2)
        return false;
    return (is_at_end(a) && (is_at_end(b) || left->cut)) || (is_at_end(b) && right->cut);
}
