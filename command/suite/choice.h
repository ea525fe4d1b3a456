/* Which programs of a suite count, and which of their leaks. */
#ifndef LS_COMMAND_SUITE_CHOICE_H
#define LS_COMMAND_SUITE_CHOICE_H

#include "command/base/words.h"
#include "scanner/model/model.h"
#include "scanner/protocol/run.h"

/* Shell patterns. One matches a program's whole path, its path from `directory` on, or its name. */
struct ls_choice {
    struct ls_words only, skip;
    const char *directory;
    const char *named; /* The real path of a program that counts wherever it lies, or NULL. */
};

/* `program` is as the process or its starter named it. */
enum ls_standing ls_standing_of(const struct ls_choice *choice, const char *program);

/* The real path of the program that would be run by that name, or else the name. */
const char *ls_real_program(const char *name, struct ls_arena *arena);

/* Takes the leaks that pass through none of the user's modules out of the report's totals, and
 * gives their sum. */
struct ls_amount ls_keep_users_leaks(struct ls_report *report, struct ls_arena *scratch);

#endif
