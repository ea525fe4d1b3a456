#include "report/valgrind_rules.h"

#include <string.h>

#include "report/function_names.h"

/* What Valgrind calls a function or module without a name. */
#define UNKNOWN "???"

/* One line of the stack as Valgrind would show it. */
struct place {
    const struct ls_symbol *symbol;
    const char *module;
    bool is_hook, inlined;
};

/* A constructor or destructor has several mangled names, C1 to C4, for one piece of code. */
static bool is_same_letter(const char *glob, const char *at, const char *text, const char *letter)
{
    return *at == '?' || *at == *letter ||
           (at > glob && letter > text && at[-1] == letter[-1] && strchr("CD", at[-1]) &&
            *at >= '1' && *at <= '4' && *letter >= '1' && *letter <= '4' && at[1] &&
            strchr("EIB", at[1]) && ls_name_is_mangled(text));
}

static bool matches_glob(const char *glob, const char *text)
{
    const char *after_star = NULL;
    const char *swallowed = NULL;
    const char *at = glob;
    for (const char *letter = text; *letter;) {
        if (*at == '*') {
            after_star = ++at;
            swallowed = letter;
        } else if (is_same_letter(glob, at, text, letter)) {
            at++;
            letter++;
        } else if (after_star) {
            at = after_star;
            letter = ++swallowed;
        } else {
            return false;
        }
    }
    return !at[strspn(at, "*")];
}

/* Valgrind's own allocation functions call each other, so one hook can be two of its frames. */
static const char *const calls[][2] = {
    {"realloc", "malloc"},         {"reallocarray", "realloc"}, {"posix_memalign", "memalign"},
    {"aligned_alloc", "memalign"}, {"valloc", "memalign"},      {"pvalloc", "memalign"},
};

static const char *inner_allocator(const char *hook)
{
    for (size_t i = 0; i < LS_COUNT_OF(calls); i++)
        if (!strcmp(hook, calls[i][0]))
            return calls[i][1];
    return NULL;
}

/* Valgrind knows an inlined function by its bare name, with any template arguments. */
static bool matches_inlined_name(const char *glob, const char *function)
{
    struct ls_bytes wanted = ls_name_identifier(glob);
    struct ls_bytes found = ls_name_identifier(function);
    bool is_bare = (const char *)wanted.data == glob;
    return !strcmp(glob, "UnknownInlinedFun") ||
           (is_bare && wanted.size == found.size && !memcmp(glob, found.data, found.size));
}

static bool matches_function(const char *glob, const struct place *place)
{
    const char *function = *place->symbol->function ? place->symbol->function : UNKNOWN;
    if (!strcmp(glob, "(below main)"))
        return !strncmp(function, "__libc_start", 12) || !strcmp(function, "_start") ||
               (!*place->symbol->function && !strncmp(ls_file_name(place->module), "libc.so", 7));
    return (*place->symbol->linkage && matches_glob(glob, place->symbol->linkage)) ||
           matches_glob(glob, function) || (place->inlined && matches_inlined_name(glob, function));
}

static bool matches_module(const char *glob, const struct place *place)
{
    if (place->is_hook)
        return strstr(glob, "vgpreload") || matches_glob(glob, "/valgrind/vgpreload_memcheck.so");
    if (matches_glob(glob, place->module))
        return true;
    /* Valgrind follows links, and on most systems /lib is one to /usr/lib. */
    return !strncmp(glob, "/usr/lib", 8) && matches_glob(glob + 4, place->module);
}

static bool matches_place(const struct ls_frame_pattern *pattern, const struct place *place)
{
    if (pattern->by == LS_BY_FUNCTION)
        return matches_function(pattern->glob, place);
    if (pattern->by == LS_BY_MODULE)
        return matches_module(pattern->glob, place);
    if (place->is_hook)
        return matches_glob(pattern->glob, "vg_replace_malloc.c");
    return (!pattern->line || pattern->line == place->symbol->line) &&
           (matches_glob(pattern->glob, ls_file_name(place->symbol->file)) ||
            matches_glob(pattern->glob, place->symbol->file));
}

/* `reached[n]` says that the first n patterns can stand for the places seen so far. Following all
 * of them at once keeps any number of "..." lines from taking exponential time. */
struct progress {
    const struct ls_valgrind_rule *rule;
    bool reached[LS_MOST_FRAME_PATTERNS + 1];
};

/* Lets each "..." stand for nothing. Gives false if no way is left. */
static bool skip_wildcards(struct progress *progress)
{
    bool any = false;
    for (size_t n = 0; n < progress->rule->frames.count; n++) {
        any |= progress->reached[n];
        progress->reached[n + 1] |=
            progress->reached[n] && progress->rule->frames.items[n].by == LS_ANY_FRAMES;
    }
    return any || progress->reached[progress->rule->frames.count];
}

/* An optional place may also be left out by the rule. */
static bool advance(struct progress *progress, const struct place *place, bool optional)
{
    for (size_t n = progress->rule->frames.count; n-- > 0;) {
        const struct ls_frame_pattern *pattern = &progress->rule->frames.items[n];
        if (!progress->reached[n] || pattern->by == LS_ANY_FRAMES)
            continue;
        progress->reached[n + 1] |= matches_place(pattern, place);
        progress->reached[n] = optional;
    }
    return skip_wildcards(progress);
}

/* These frames must be named outright: a wildcard that matched them would shift the rest. */
static void advance_over_inner_allocators(struct progress *progress, const char *hook)
{
    const char *inner = inner_allocator(hook);
    const char *innermost = inner ? inner_allocator(inner) : NULL;
    const char *const names[] = {innermost, inner};
    size_t n = 0;
    for (size_t i = 0; i < LS_COUNT_OF(names) && n < progress->rule->frames.count; i++) {
        const struct ls_frame_pattern *pattern = &progress->rule->frames.items[n];
        /* "fun:malloc" alone is about malloc, and must not excuse realloc. */
        bool followed = n + 1 < progress->rule->frames.count && pattern[1].by != LS_ANY_FRAMES;
        if (names[i] && followed && pattern->by == LS_BY_FUNCTION &&
            !strcmp(pattern->glob, names[i]))
            progress->reached[++n] = true;
    }
}

static struct place innermost_place(const struct ls_report *report, const struct ls_frame *frame)
{
    static const struct ls_symbol unnamed = {"", "", "", 0};
    /* Valgrind has no reallocarray of its own, and sees the realloc that it jumps to. */
    static const struct ls_symbol reallocarray = {"reallocarray", "realloc", "", 0};
    struct place place = {
        .symbol = frame->symbol_count ? frame->symbols : &unnamed,
        .module = frame->module == LS_NONE ? UNKNOWN : report->modules.items[frame->module].path,
        .is_hook = frame->is_hook};
    if (place.is_hook && !strcmp(place.symbol->function, reallocarray.function))
        place.symbol = &reallocarray;
    return place;
}

bool ls_valgrind_line_needs_frame(const struct ls_frame_pattern *line)
{
    for (size_t i = 0; line->by == LS_BY_FUNCTION && i < LS_COUNT_OF(calls); i++)
        if (!strcmp(line->glob, calls[i][1]))
            return false;
    return line->by != LS_ANY_FRAMES;
}

bool ls_valgrind_line_matches(const struct ls_frame_pattern *line, const struct ls_report *report,
                              const struct ls_frame *frame)
{
    struct place place = innermost_place(report, frame);
    for (uint32_t left = frame->is_hook ? 1 : frame->symbol_count;; left--, place.symbol++) {
        place.inlined = left > 1;
        bool matches = matches_place(line, &place);
        if (matches || !place.inlined)
            return matches;
    }
}

static bool advance_over_frame(struct progress *progress, const struct ls_report *report,
                               const struct ls_frame *frame)
{
    struct place place = innermost_place(report, frame);
    if (frame->is_hook) {
        advance_over_inner_allocators(progress, place.symbol->function);
        return advance(progress, &place, false);
    }
    /* A rule may have been written with inlined frames or without. */
    for (uint32_t left = frame->symbol_count; left > 1; left--, place.symbol++) {
        place.inlined = true;
        advance(progress, &place, true);
    }
    place.inlined = false;
    return advance(progress, &place, false);
}

bool ls_valgrind_rule_matches(const struct ls_valgrind_rule *rule, const struct ls_report *report,
                              const struct ls_stack *stack)
{
    struct progress progress = {.rule = rule, .reached = {true}};
    bool possible = skip_wildcards(&progress);
    for (uint32_t depth = 0;
         possible && !progress.reached[rule->frames.count] && depth < stack->depth; depth++)
        possible =
            advance_over_frame(&progress, report, &report->frames.items[stack->frames[depth]]);
    return progress.reached[rule->frames.count];
}
