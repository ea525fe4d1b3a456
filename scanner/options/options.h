/* Options in LeakSanitizer's syntax. */
#ifndef LS_OPTIONS_OPTIONS_H
#define LS_OPTIONS_OPTIONS_H

#include "scanner/base/output.h"
#include "scanner/options/table.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names being declared. */
#define LS_FLAG_FIELD(name, ...) bool name;
#define LS_NUMBER_FIELD(name, ...) uint32_t name;
#define LS_TEXT_FIELD(name, ...) const char *name;
/* NOLINTEND(bugprone-macro-parentheses) */

/* Text is never NULL. A choice is the position of its word. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the table's order. */
struct ls_options {
    LS_OPTIONS(LS_FLAG_FIELD, LS_NUMBER_FIELD, LS_TEXT_FIELD, LS_TEXT_FIELD, LS_NUMBER_FIELD)
    struct {
        LS_OPTIONS(LS_FLAG_FIELD, LS_FLAG_FIELD, LS_FLAG_FIELD, LS_FLAG_FIELD, LS_FLAG_FIELD)
    } given;
};

enum { LS_COLOR_AUTO, LS_COLOR_ALWAYS };

struct ls_option_source {
    const char *name;      /* For warnings. */
    const char *directory; /* What relative paths start from. */
    struct ls_arena *arena;
    struct ls_output *warnings;
    unsigned depth;      /* Of included files. */
    const char *program; /* Its path, for %b and %d. With NULL they stay as they are. */
};

void ls_options_reset(struct ls_options *options);

/* Applies what is valid in `text`, which may be NULL, and warns of the rest. */
void ls_options_parse(struct ls_options *options, const char *text, struct ls_option_source source);

/* One row of a Markdown table for each option. */
void ls_options_describe(struct ls_output *out);

/* Reads a flag's value. Gives false if it is none. */
bool ls_parse_flag(const char *text, bool *value);

const char *ls_absolute_path(struct ls_arena *arena, const char *directory, const char *path);

#endif
