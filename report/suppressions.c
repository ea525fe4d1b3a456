#include "report/suppressions.h"

#include <string.h>

#include "report/valgrind_rules.h"

#define LSAN_PREFIX "leak:"

struct ls_suppression {
    const char *file;
    uint32_t line;
    const char *pattern; /* LeakSanitizer's, or NULL. */
    struct ls_valgrind_rule valgrind;
};

static const char *parse_rule(struct ls_suppression *rule, const char *line, struct ls_lines *lines,
                              struct ls_arena *arena)
{
    if (!strcmp(line, "{"))
        return ls_valgrind_rule_parse(&rule->valgrind, lines, arena);
    if (strncmp(line, LSAN_PREFIX, strlen(LSAN_PREFIX)) != 0)
        return "expected 'leak:PATTERN', a '#' comment, or a '{' that opens a Valgrind entry";
    rule->pattern = line + strlen(LSAN_PREFIX);
    return NULL;
}

const char *ls_suppressions_parse(struct ls_suppressions *set, struct ls_bytes text,
                                  const char *origin, struct ls_arena *arena)
{
    size_t count_before = set->rules.count;
    const char *file = ls_arena_text(arena, origin, strlen(origin));
    struct ls_lines lines;
    const char *error = ls_lines_open(&lines, text, arena);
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

static bool matches_any_frame(const char *pattern, const struct ls_report *report,
                              const struct ls_stack *stack)
{
    uint32_t module_tried = LS_NONE;
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct ls_frame *frame = &report->frames.items[stack->frames[depth]];
        /* A hook's module is leakscan, whose own path must not excuse everything. */
        if (!frame->is_hook && frame->module != LS_NONE && frame->module != module_tried) {
            module_tried = frame->module;
            if (matches_pattern(pattern, report->modules.items[frame->module].path))
                return true;
        }
        for (uint32_t at = 0; at < frame->symbol_count; at++)
            if (matches_pattern(pattern, frame->symbols[at].function) ||
                matches_pattern(pattern, frame->symbols[at].file))
                return true;
    }
    return false;
}

static bool excuses(const struct ls_suppression *rule, const struct ls_report *report,
                    const struct ls_stack *stack, bool direct)
{
    if (rule->pattern)
        return matches_any_frame(rule->pattern, report, stack);
    return (direct ? rule->valgrind.direct : rule->valgrind.indirect) &&
           ls_valgrind_rule_matches(&rule->valgrind, report, stack);
}

uint32_t ls_suppressions_match(const struct ls_suppressions *set, const struct ls_report *report,
                               const struct ls_stack *stack, bool direct)
{
    LS_FOR_EACH (rule, &set->rules)
        if (excuses(rule, report, stack, direct))
            return (uint32_t)(rule - set->rules.items);
    return LS_NONE;
}
