#include "command/match/fingerprint.h"

#include <string.h>

#include "scanner/base/hash.h"
#include "scanner/names/function_names.h"

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return ls_hash_bytes(text, strlen(text), seed);
}

static size_t length_without_rust_hash(const char *name, size_t length)
{
    enum { DIGITS = 16, MARK = 3 };
    size_t end = length - (length && ls_name_is_mangled(name) && name[length - 1] == 'E');
    if (end <= MARK + DIGITS || strspn(name + end - DIGITS, "0123456789abcdef") < DIGITS)
        return length;
    const char *mark = name + end - DIGITS - MARK;
    return !strncmp(mark, "::h", MARK) || !strncmp(mark, "17h", MARK) ? (size_t)(mark - name)
                                                                      : length;
}

/* Compilers number lambdas, as "{lambda()#2}" or "$_1", so a new one renames those after it. */
static uint64_t hash_function(const char *name)
{
    const char *end = name + length_without_rust_hash(name, ls_name_length_without_suffix(name));
    uint64_t hash = 0;
    while (name < end) {
        size_t length = ls_min(strcspn(name, "#$"), (size_t)(end - name));
        hash = ls_hash_bytes(name, length, hash);
        name += length;
        if (name < end)
            name += 1 + strspn(name + 1, "_0123456789");
    }
    return hash;
}

/* Optimisers turn calls of these into each other. */
static const char *hook_family(const char *hook)
{
    return !strcmp(hook, "calloc") || !strcmp(hook, "realloc") ? "malloc" : hook;
}

static struct ls_step step_of(const struct ls_report *report, const struct ls_frame *frame,
                              uint32_t position)
{
    const struct ls_symbol *symbol =
        position < frame->symbol_count && *frame->symbols[position].function
            ? &frame->symbols[position]
            : NULL;
    const char *module =
        frame->module == LS_NONE ? "" : ls_file_name(report->modules.items[frame->module].path);
    if (frame->is_hook && symbol)
        return (struct ls_step){hash_text(hook_family(symbol->function), 1), frame, symbol};
    if (ls_is_system_library(module))
        return (struct ls_step){hash_text("system library", 1), frame, NULL};
    if (symbol)
        return (struct ls_step){hash_function(symbol->function), frame, symbol};
    return (struct ls_step){hash_text(module, *module ? frame->offset : 0), frame, NULL};
}

bool ls_step_next(struct ls_step_walk *walk, struct ls_step *step)
{
    while (walk->depth < walk->stack->depth && !walk->reached_main) {
        const struct ls_frame *frame =
            &walk->report->frames.items[walk->stack->frames[walk->depth]];
        *step = step_of(walk->report, frame, walk->symbol);
        if (++walk->symbol >= frame->symbol_count) {
            walk->symbol = 0;
            walk->depth++;
        }
        walk->reached_main = step->symbol && !strcmp(step->symbol->function, "main");
        /* Recursion, and a function that the compiler has split, repeat a step. */
        if (step->hash != walk->previous) {
            walk->previous = step->hash;
            return true;
        }
    }
    return false;
}

uint64_t ls_stack_fingerprint(const struct ls_report *report, const struct ls_stack *stack)
{
    struct ls_step_walk walk = {.report = report, .stack = stack};
    uint64_t fingerprint = 0;
    for (struct ls_step step; ls_step_next(&walk, &step);)
        fingerprint = ls_hash_bytes(&step.hash, sizeof step.hash, fingerprint);
    return fingerprint;
}
