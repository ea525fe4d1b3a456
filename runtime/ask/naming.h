/* Gives a report's frames their names, from inside the host. */
#ifndef LS_RUNTIME_ASK_NAMING_H
#define LS_RUNTIME_ASK_NAMING_H

#include "scanner/model/model.h"

/* How to reach the `leakscan` command. */
struct ls_command {
    const char *path; /* "" if it was not found. */
    int patience_ms;
    bool may_start;
    struct ls_mailbox *mailbox; /* That of the command which started the run, or NULL. */
};

struct ls_command ls_find_command(struct ls_arena *arena);

/* Names every frame and demangles the roots' names. The command gives files, lines and inlined
 * functions; where it fails, function names come from the modules' symbol tables.
 * The error says why the command could not be used. */
ls_error ls_name_report(struct ls_report *report, const struct ls_command *command,
                        struct ls_arena *arena);

#endif
