/* Subcommands and their arguments. One row describes a flag to the parser and to --help. */
#ifndef LS_COMMAND_BASE_ARGUMENTS_H
#define LS_COMMAND_BASE_ARGUMENTS_H

#include "command/base/words.h"
#include "scanner/base/output.h"
#include "scanner/protocol/run.h"

struct ls_flag {
    const char *name;  /* Without the dashes. */
    const char *value; /* What --help calls its value, or NULL if it takes none. */
    const char *help;
    char letter; /* The short form, or 0. */
};

struct ls_arguments;

enum { LS_ANY_NUMBER = INT32_MAX };

/* Each is listed in command/cli/subcommands.h. --help and --version need no rows. */
struct ls_subcommand {
    const char *name;
    const char *operands; /* For the usage line: "OLD NEW". */
    const char *summary;
    const struct ls_flag *flags; /* Ends with a row without a name. May be NULL. */
    size_t min_operands, max_operands;
    bool takes_program;   /* The first operand ends the flags: the rest are a program's own. */
    bool downloads_names; /* It may ask debuginfod: the user typed it to look at a result. */
    bool hidden;
    void (*more_help)(struct ls_output *out);         /* May be NULL. */
    int (*run)(const struct ls_arguments *arguments); /* Returns the exit status. */
};

struct ls_arguments {
    const struct ls_subcommand *subcommand;
    struct ls_words operands; /* NULL follows the last. */
    struct ls_words *values;  /* For each flag. */
    struct ls_arena *arena;   /* Lives as long as the command. */
};

/* The last value given for one of the subcommand's flags ("" if it takes none), or NULL. */
const char *ls_flag_value(const struct ls_arguments *arguments, const char *name);
/* All of them, in order. NULL follows the last. */
struct ls_words ls_flag_values(const struct ls_arguments *arguments, const char *name);

/* Each leaves the result as it is when the flag was not given. */
ls_error ls_flag_seconds(const struct ls_arguments *arguments, const char *name, double *seconds);
ls_error ls_flag_count(const struct ls_arguments *arguments, const char *name, size_t *count);

/* Parses the words after the subcommand's name and runs it. Returns the exit status. */
int ls_subcommand_main(const struct ls_subcommand *subcommand, int count, char **words,
                       struct ls_arena *arena);

/* One indented line of --help, in two columns. */
void ls_help_row(struct ls_output *out, const char *term, const char *meaning);
int ls_show_version(void);

#endif
