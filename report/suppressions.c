#include "report/suppressions.h"

#include <string.h>

#include "report/valgrind_rules.h"
#include "scanner/base/hash.h"
#include "scanner/base/map.h"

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

static bool matches_frame(const char *pattern, const struct ls_report *report,
                          const struct ls_frame *frame)
{
    for (uint32_t at = 0; at < frame->symbol_count; at++)
        if (matches_pattern(pattern, frame->symbols[at].function) ||
            matches_pattern(pattern, frame->symbols[at].file))
            return true;
    /* A hook's module is leakscan, whose own path must not excuse everything. */
    return !frame->is_hook && frame->module != LS_NONE &&
           matches_pattern(pattern, report->modules.items[frame->module].path);
}

/* A run of `candidates`, in the order of the rules. */
struct ls_frame_rules {
    size_t first, end;
    bool known;
};

static uint64_t hash_of(const struct ls_frame_pattern *line)
{
    return ls_hash_bytes(line->glob, strlen(line->glob), line->by);
}

static uint32_t uses_of(const struct ls_map *uses, const struct ls_frame_pattern *line)
{
    uint32_t count = ls_map_get(uses, hash_of(line));
    return count == LS_NONE ? 0 : count;
}

/* The line that the fewest other rules have is the likeliest to turn a stack away. */
static void choose_keys(struct ls_suppressor *suppressor)
{
    const struct ls_suppressions *set = suppressor->set;
    struct ls_map uses = {0};
    LS_FOR_EACH (rule, &set->rules)
        LS_FOR_EACH (line, &rule->valgrind.frames)
            if (ls_valgrind_line_needs_frame(line))
                ls_map_put(&uses, suppressor->arena, hash_of(line), uses_of(&uses, line) + 1);
    LS_FOR_EACH (rule, &set->rules) {
        const struct ls_frame_pattern **key = &suppressor->keys[rule - set->rules.items];
        LS_FOR_EACH (line, &rule->valgrind.frames)
            if (ls_valgrind_line_needs_frame(line) &&
                (!*key || uses_of(&uses, line) < uses_of(&uses, *key)))
                *key = line;
    }
}

struct ls_suppressor ls_suppressor_of(const struct ls_suppressions *set,
                                      const struct ls_report *report, struct ls_arena *arena)
{
    struct ls_suppressor suppressor = {
        .set = set,
        .report = report,
        .arena = arena,
        .keys = LS_NEW(arena, const struct ls_frame_pattern *, set->rules.count),
        .of_frame = LS_NEW(arena, struct ls_frame_rules, report->frames.count),
        .last_trial = LS_NEW(arena, uint32_t, set->rules.count)};
    if (!arena->failed)
        choose_keys(&suppressor);
    return suppressor;
}

static struct ls_frame_rules rules_for(struct ls_suppressor *suppressor, uint32_t index)
{
    struct ls_frame_rules *rules = &suppressor->of_frame[index];
    if (rules->known)
        return *rules;
    const struct ls_report *report = suppressor->report;
    const struct ls_frame *frame = &report->frames.items[index];
    size_t first = suppressor->candidates.count;
    for (uint32_t at = 0; at < suppressor->set->rules.count; at++) {
        const char *pattern = suppressor->set->rules.items[at].pattern;
        const struct ls_frame_pattern *key = suppressor->keys[at];
        if (pattern ? !matches_frame(pattern, report, frame)
                    : key && !ls_valgrind_line_matches(key, report, frame))
            continue;
        LS_PUSH(suppressor->arena, &suppressor->candidates, at);
        if (pattern)
            break;
    }
    return *rules = (struct ls_frame_rules){first, suppressor->candidates.count, true};
}

static bool candidate_excuses(struct ls_suppressor *suppressor, uint32_t index,
                              const struct ls_stack *stack, bool direct)
{
    const struct ls_suppression *rule = &suppressor->set->rules.items[index];
    if (rule->pattern)
        return true;
    if (suppressor->last_trial[index] == suppressor->trials)
        return false;
    suppressor->last_trial[index] = suppressor->trials;
    return (direct ? rule->valgrind.direct : rule->valgrind.indirect) &&
           ls_valgrind_rule_matches(&rule->valgrind, suppressor->report, stack);
}

uint32_t ls_suppressor_match(struct ls_suppressor *suppressor, const struct ls_stack *stack,
                             bool direct)
{
    uint32_t best = LS_NONE;
    suppressor->trials++;
    for (uint32_t depth = 0; !suppressor->arena->failed && depth < stack->depth; depth++) {
        struct ls_frame_rules rules = rules_for(suppressor, stack->frames[depth]);
        for (size_t at = rules.first; at < rules.end && suppressor->candidates.items[at] < best;
             at++)
            if (candidate_excuses(suppressor, suppressor->candidates.items[at], stack, direct))
                best = suppressor->candidates.items[at];
    }
    return best;
}
