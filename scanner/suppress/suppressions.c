#include "scanner/suppress/suppressions.h"

#include <string.h>

#include "scanner/base/output.h"

#define LSAN_PREFIX "leak:"

struct ls_suppression {
    const char *file;
    uint32_t line;
    const char *pattern; /* LeakSanitizer's, or NULL. */
    struct ls_valgrind_rule valgrind;
};

static ls_error parse_rule(struct ls_suppression *rule, const char *line, struct ls_lines *lines,
                           struct ls_arena *arena)
{
    if (!strcmp(line, "{"))
        return ls_valgrind_rule_parse(&rule->valgrind, lines, arena);
    if (strncmp(line, LSAN_PREFIX, strlen(LSAN_PREFIX)) != 0)
        return "expected 'leak:PATTERN', a '#' comment, or a '{' that opens a Valgrind entry";
    rule->pattern = line + strlen(LSAN_PREFIX);
    return NULL;
}

ls_error ls_suppressions_parse(struct ls_suppressions *set, struct ls_bytes text,
                               const char *origin, struct ls_arena *arena)
{
    size_t count_before = set->rules.count;
    const char *file = ls_arena_text(arena, origin, strlen(origin));
    struct ls_lines lines;
    ls_error error = ls_lines_open(&lines, text, arena);
    for (const char *line; !error && (line = ls_lines_next(&lines));) {
        if (!*line || *line == '#')
            continue;
        struct ls_suppression rule = {.file = file, .line = lines.number};
        error = parse_rule(&rule, line, &lines, arena);
        if (!error && (rule.pattern || rule.valgrind.about_leaks) &&
            !LS_PUSH(arena, &set->rules, rule))
            error = "out of memory";
    }
    if (!error)
        return NULL;
    set->rules.count = count_before;
    const char *message =
        ls_arena_format(arena, "%s:%u: %s", origin, (unsigned)lines.number, error);
    return *message ? message : error;
}

void ls_suppressions_list(const struct ls_suppressions *set, struct ls_report *report,
                          struct ls_arena *arena)
{
    report->suppressions.count = 0;
    LS_FOR_EACH (rule, &set->rules) {
        const char *pattern = rule->pattern ? rule->pattern : rule->valgrind.name;
        LS_PUSH(arena, &report->suppressions,
                (struct ls_suppression_use){pattern, rule->file, rule->line, {0, 0}});
    }
}

/* As in LeakSanitizer, each piece between stars takes its first occurrence and keeps it, so "ab$"
 * does not match "abab", and whatever follows a '$' is ignored. */
static bool matches_pattern(const char *pattern, const char *text)
{
    if (!*text)
        return false;
    bool anchored = *pattern == '^';
    pattern += anchored;
    for (;; anchored = false) {
        size_t length = strcspn(pattern, "*$");
        if (length) {
            const char *found = memmem(text, strlen(text), pattern, length);
            if (!found || (anchored && found != text))
                return false;
            text = found + length;
        }
        pattern += length;
        if (*pattern != '*')
            return !*pattern || !*text;
        pattern += strspn(pattern, "*");
        if (*pattern == '$')
            return true;
    }
}

/* LeakSanitizer shows its own hooks, and GCC's shows the C library's functions, with a prefix. A
 * pattern must spell that out, or a word that happens to be in it would excuse everything. */
static bool matches_prefixed(const char *pattern, const char *name)
{
    static const char *const marks[][2] = {{"GI_", "__GI_"}, {"_interceptor_", "__interceptor_"}};
    for (size_t i = 0; i < LS_COUNT_OF(marks); i++) {
        char prefixed[128];
        if (*name && strstr(pattern, marks[i][0]) &&
            ls_format(prefixed, sizeof prefixed, "%s%s", marks[i][1], name) < sizeof prefixed &&
            matches_pattern(pattern, prefixed))
            return true;
    }
    return false;
}

static bool matches_frame(const char *pattern, const struct ls_report *report,
                          const struct ls_frame *frame, const struct ls_aliases *aliases)
{
    bool is_libcs = frame->is_hook || aliases->count;
    for (uint32_t at = 0; at < frame->symbol_count; at++)
        if (matches_pattern(pattern, frame->symbols[at].function) ||
            matches_pattern(pattern, frame->symbols[at].file) ||
            (is_libcs && matches_prefixed(pattern, frame->symbols[at].function)))
            return true;
    LS_FOR_EACH (alias, aliases)
        if (matches_pattern(pattern, *alias) || matches_prefixed(pattern, *alias))
            return true;
    /* A hook's module is leakscan, whose own path must not excuse everything. */
    if (frame->is_hook)
        return false;
    const struct ls_module *module =
        frame->module == LS_NONE ? NULL : &report->modules.items[frame->module];
    bool is_unknown = module ? module->unloaded : !frame->is_type && !frame->is_shape;
    /* That is LeakSanitizer's only name for a module that has been unloaded. */
    return (module && matches_pattern(pattern, module->path)) ||
           (is_unknown && matches_pattern(pattern, "<unknown module>"));
}

/* The first pattern that matches a frame. */
struct ls_frame_rule {
    uint32_t rule;
    bool known;
};

struct ls_suppressor ls_suppressor_of(const struct ls_suppressions *set,
                                      const struct ls_report *report, struct ls_arena *arena)
{
    struct ls_suppressor suppressor = {
        .set = set,
        .of_frame = LS_NEW(arena, struct ls_frame_rule, report->frames.count),
        .tree = {.report = report, .arena = arena, .aliases = ls_aliases_of_frames(report, arena)}};
    for (uint32_t at = 0; at < set->rules.count; at++) {
        if (set->rules.items[at].pattern)
            LS_PUSH(arena, &suppressor.patterns, at);
        else
            ls_valgrind_tree_add(&suppressor.tree, &set->rules.items[at].valgrind, at);
    }
    return suppressor;
}

static uint32_t first_pattern(const struct ls_suppressor *suppressor, uint32_t frame)
{
    const struct ls_report *report = suppressor->tree.report;
    LS_FOR_EACH (rule, &suppressor->patterns)
        if (matches_frame(suppressor->set->rules.items[*rule].pattern, report,
                          &report->frames.items[frame], &suppressor->tree.aliases[frame]))
            return *rule;
    return LS_NONE;
}

uint32_t ls_suppressor_match(struct ls_suppressor *suppressor, const struct ls_stack *stack,
                             bool direct)
{
    if (suppressor->tree.arena->failed)
        return LS_NONE;
    uint32_t best = ls_valgrind_tree_match(&suppressor->tree, stack, direct);
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        struct ls_frame_rule *of = &suppressor->of_frame[stack->frames[depth]];
        if (!of->known)
            *of = (struct ls_frame_rule){first_pattern(suppressor, stack->frames[depth]), true};
        best = (uint32_t)ls_min(best, of->rule);
    }
    return best;
}
