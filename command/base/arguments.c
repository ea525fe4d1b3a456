#include "command/base/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command/base/console.h"

enum { HELP_COLUMN = 24, KEEP_PARSING = -1 };

#define MOST_SECONDS 1e9

static const struct ls_flag no_flags[] = {{0}};

static const struct ls_flag *flags_of(const struct ls_subcommand *subcommand)
{
    return subcommand->flags ? subcommand->flags : no_flags;
}

struct ls_words ls_flag_values(const struct ls_arguments *arguments, const char *name)
{
    const struct ls_flag *flags = flags_of(arguments->subcommand);
    for (size_t at = 0; flags[at].name; at++)
        if (!strcmp(flags[at].name, name))
            return arguments->values[at];
    ls_fail("internal error: '%s' has no option --%s", arguments->subcommand->name, name);
    abort();
}

const char *ls_flag_value(const struct ls_arguments *arguments, const char *name)
{
    struct ls_words values = ls_flag_values(arguments, name);
    return values.count ? values.items[values.count - 1] : NULL;
}

ls_error ls_flag_seconds(const struct ls_arguments *arguments, const char *name, double *seconds)
{
    const char *text = ls_flag_value(arguments, name);
    if (!text)
        return NULL;
    char *end;
    *seconds = strtod(text, &end);
    if (!*end && *seconds > 0 && *seconds <= MOST_SECONDS)
        return NULL;
    return ls_arena_format(arguments->arena, "--%s takes a number of seconds above 0, not '%s'",
                           name, text);
}

ls_error ls_flag_count(const struct ls_arguments *arguments, const char *name, size_t *count)
{
    const char *text = ls_flag_value(arguments, name);
    if (!text)
        return NULL;
    char *end;
    long long value = strtoll(text, &end, 10);
    *count = (size_t)value;
    if (!*end && value >= 1)
        return NULL;
    return ls_arena_format(arguments->arena, "--%s takes a whole number from 1 on, not '%s'", name,
                           text);
}

void ls_help_row(struct ls_output *out, const char *term, const char *meaning)
{
    ls_print(out, "  %-*s %s\n", HELP_COLUMN, term, meaning);
}

int ls_show_version(void)
{
    struct ls_output out;
    ls_output_to_fd(&out, STDOUT_FILENO);
    ls_write_text(&out, "leakscan " LEAKSCAN_VERSION "\n");
    return ls_finish_output(&out);
}

static int show_help(const struct ls_subcommand *subcommand, struct ls_arena *arena)
{
    struct ls_output out;
    ls_output_to_fd(&out, STDOUT_FILENO);
    ls_print(&out, "Usage: leakscan %s [OPTION]... %s\n%s\n\nOptions:\n", subcommand->name,
             subcommand->operands, subcommand->summary);
    for (const struct ls_flag *flag = flags_of(subcommand); flag->name; flag++) {
        const char *letter = flag->letter ? ls_arena_format(arena, "-%c, ", flag->letter) : "";
        ls_help_row(
            &out,
            ls_arena_format(arena, "%s--%s %s", letter, flag->name, flag->value ? flag->value : ""),
            flag->help);
    }
    ls_help_row(&out, "-h, --help", "Show this help.");
    ls_help_row(&out, "--version", "Show the version.");
    if (subcommand->more_help)
        subcommand->more_help(&out);
    return ls_finish_output(&out);
}

static int misuse(const struct ls_subcommand *subcommand, const char *what, const char *word)
{
    return ls_fail("%s '%s'; see 'leakscan %s --help'", what, word, subcommand->name);
}

/* Finds the flag of "--name", "--name=value", "-l" or "-lvalue". */
static const struct ls_flag *find_flag(const struct ls_flag *flags, const char *word,
                                       const char **attached)
{
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word + 2, "=") : 0;
    const char *rest = word + 2 + length;
    *attached = *rest ? rest + is_long : NULL;
    for (const struct ls_flag *flag = flags; flag->name; flag++)
        if (is_long ? strlen(flag->name) == length && !strncmp(flag->name, word + 2, length)
                    : flag->letter == word[1])
            return flag;
    return NULL;
}

/* Takes the flag at `**cursor` and its value. Returns KEEP_PARSING or an exit status. */
static int take_flag(struct ls_arguments *arguments, char ***cursor)
{
    const struct ls_subcommand *subcommand = arguments->subcommand;
    const char *word = **cursor;
    if (!strcmp(word, "--help") || !strcmp(word, "-h"))
        return show_help(subcommand, arguments->arena);
    if (!strcmp(word, "--version"))
        return ls_show_version();

    const char *value;
    const struct ls_flag *flag = find_flag(flags_of(subcommand), word, &value);
    if (!flag)
        return misuse(subcommand, "unknown option", word);
    if (value && !flag->value)
        return misuse(subcommand, "unexpected value in", word);
    if (!value && flag->value && (*cursor)[1] && strcmp((*cursor)[1], "--") != 0)
        value = *++*cursor;
    if (flag->value && (!value || !*value))
        return misuse(subcommand, "missing value for", word);
    struct ls_words *values = &arguments->values[flag - flags_of(subcommand)];
    values->items[values->count++] = value ? value : "";
    return KEEP_PARSING;
}

static bool make_room(struct ls_arguments *arguments, size_t words)
{
    size_t flags = 0;
    while (flags_of(arguments->subcommand)[flags].name)
        flags++;
    arguments->operands.items = LS_NEW(arguments->arena, const char *, words + 1);
    arguments->values = LS_NEW(arguments->arena, struct ls_words, flags);
    for (size_t at = 0; arguments->values && at < flags; at++)
        arguments->values[at].items = LS_NEW(arguments->arena, const char *, words + 1);
    return !arguments->arena->failed;
}

int ls_subcommand_main(const struct ls_subcommand *subcommand, int count, char **words,
                       struct ls_arena *arena)
{
    struct ls_arguments arguments = {.subcommand = subcommand, .arena = arena};
    if (!make_room(&arguments, (size_t)count))
        return ls_fail("out of memory");

    struct ls_words *operands = &arguments.operands;
    bool flags_ended = false;
    for (char **cursor = words; *cursor; cursor++) {
        const char *word = *cursor;
        if (flags_ended || word[0] != '-' || !word[1]) {
            operands->items[operands->count++] = word;
            flags_ended |= subcommand->takes_program;
        } else if (!strcmp(word, "--")) {
            flags_ended = true;
        } else {
            int status = take_flag(&arguments, &cursor);
            if (status != KEEP_PARSING)
                return status;
        }
    }
    if (operands->count < subcommand->min_operands)
        return misuse(subcommand, "too few arguments: expected", subcommand->operands);
    if (operands->count > subcommand->max_operands)
        return misuse(subcommand, "unexpected argument", operands->items[subcommand->max_operands]);
    return subcommand->run(&arguments);
}
