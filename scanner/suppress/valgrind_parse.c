#include "scanner/suppress/valgrind_rules.h"

#include <string.h>
#include <strings.h>

#include "scanner/names/function_names.h"

#define KINDS_KEY "match-leak-kinds:"

/* NULL at the end of the file. */
static char *next_line(struct ls_lines *lines)
{
    char *line = ls_lines_next(lines);
    while (line && (!*line || *line == '#'))
        line = ls_lines_next(lines);
    return line;
}

/* The next word of a list such as "a, b", or NULL. */
static const char *next_word(char **list)
{
    char *word = *list + strspn(*list, ", \t");
    *list = word + strcspn(word, ", \t");
    if (**list)
        *(*list)++ = '\0';
    return *word ? word : NULL;
}

static bool is_name(const char *text)
{
    return *text && !text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                       "0123456789_-")];
}

/* A line such as "Memcheck,Addrcheck:Leak". Other entries are skipped unread, so a slip here would
 * pass in silence. */
static ls_error parse_error_kind(struct ls_valgrind_rule *rule, char *line)
{
    const char *expected = "expected the entry's name and then a line such as 'Memcheck:Leak'";
    char *kind = strchr(line, ':');
    bool is_a_frame =
        !strncmp(line, "fun:", 4) || !strncmp(line, "obj:", 4) || !strncmp(line, "src:", 4);
    if (!kind || is_a_frame || !strncmp(line, KINDS_KEY, strlen(KINDS_KEY)))
        return expected;
    *kind++ = '\0';
    kind += strspn(kind, " \t");
    for (const char *tool; (tool = next_word(&line));) {
        if (!is_name(tool) || !is_name(kind))
            return expected;
        if (!strcmp(tool, "Memcheck") && !strcmp(kind, "Leak"))
            rule->about_leaks = true;
        else if (!strcasecmp(tool, "Memcheck") && !strncasecmp(kind, "Leak", 4))
            return "expected 'Memcheck:Leak', spelt just so";
    }
    return NULL;
}

static ls_error parse_leak_kinds(struct ls_valgrind_rule *rule, char *list)
{
    const char *kind = next_word(&list);
    rule->direct = rule->indirect = false;
    do {
        bool all = kind && !strcmp(kind, "all");
        if (all || (kind && !strcmp(kind, "definite")))
            rule->direct = true;
        else if (!kind || (strcmp(kind, "indirect") != 0 && strcmp(kind, "possible") != 0 &&
                           strcmp(kind, "reachable") != 0 && strcmp(kind, "none") != 0))
            return "the leak kinds are definite, indirect, possible, reachable, all and none";
        rule->indirect |= all || !strcmp(kind, "indirect");
    } while ((kind = next_word(&list)));
    return NULL;
}

/* Cuts a final ":LINE" off. */
static uint32_t take_line_number(char *source)
{
    char *colon = strrchr(source, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    if (!digits || digits > 9 || colon[1 + digits])
        return 0;
    uint32_t line = 0;
    for (const char *digit = colon + 1; *digit; digit++)
        line = line * 10 + (uint32_t)(*digit - '0');
    *colon = '\0';
    return line;
}

static ls_error parse_frame(struct ls_valgrind_rule *rule, char *line, struct ls_arena *arena)
{
    struct ls_frame_pattern frame = {LS_ANY_FRAMES, "", 0};
    if (!strncmp(line, "fun:", 4)) {
        frame = (struct ls_frame_pattern){LS_BY_FUNCTION, line + 4, 0};
        /* Frames are named without such suffixes. */
        line[4 + ls_name_length_without_suffix(frame.glob)] = '\0';
    } else if (!strncmp(line, "obj:", 4)) {
        frame = (struct ls_frame_pattern){LS_BY_MODULE, line + 4, 0};
    } else if (!strncmp(line, "src:", 4)) {
        frame = (struct ls_frame_pattern){LS_BY_SOURCE, line + 4, take_line_number(line + 4)};
    } else if (strcmp(line, "...") != 0) {
        return "expected 'fun:', 'obj:', 'src:', '...' or '}'";
    }
    if (rule->frames.count == LS_MOST_FRAME_PATTERNS)
        return "an entry can have at most 500 frames";
    return LS_PUSH(arena, &rule->frames, frame) ? NULL : "out of memory";
}

static ls_error parse_line(struct ls_valgrind_rule *rule, char *line, size_t position,
                           struct ls_arena *arena)
{
    if (!strcmp(line, "{"))
        return "a '{' inside an entry: the one before lacks its '}'";
    if (position == 0) {
        rule->name = line;
        return NULL;
    }
    if (position == 1)
        return parse_error_kind(rule, line);
    bool has_kinds = position == 2 && !strncmp(line, KINDS_KEY, strlen(KINDS_KEY));
    if (!rule->about_leaks)
        return has_kinds ? "leak kinds in an entry that is not 'Memcheck:Leak'" : NULL;
    if (has_kinds)
        return parse_leak_kinds(rule, line + strlen(KINDS_KEY));
    return parse_frame(rule, line, arena);
}

ls_error ls_valgrind_rule_parse(struct ls_valgrind_rule *rule, struct ls_lines *lines,
                                struct ls_arena *arena)
{
    uint32_t opened_at = lines->number;
    *rule = (struct ls_valgrind_rule){.name = "", .direct = true, .indirect = true};
    size_t position = 0;
    for (char *line; (line = next_line(lines)); position++) {
        if (!strcmp(line, "}"))
            return position < 2 || (rule->about_leaks && !rule->frames.count)
                       ? "an entry needs a name, a kind and at least one frame"
                       : NULL;
        ls_error error = parse_line(rule, line, position, arena);
        if (error)
            return error;
    }
    lines->number = opened_at;
    return "this '{' is never closed";
}
