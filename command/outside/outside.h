/* Checks a process that was started without leakscan, or its core. docs/dev/outside.md has the
 * method. Every error is a whole sentence that names the process or file. */
#ifndef LS_COMMAND_OUTSIDE_OUTSIDE_H
#define LS_COMMAND_OUTSIDE_OUTSIDE_H

#include <sys/types.h>

#include "scanner/model/model.h"
#include "scanner/suppress/suppressions.h"

struct ls_inspection {
    const char *root;           /* Where its files are, if not in their own places; or NULL. */
    const char **debug_folders; /* Ends with NULL. May be NULL. */
    struct ls_suppressions suppressions;
    bool inventory; /* Also account for the blocks that are not leaked. */
    bool contents;
    bool no_copy;

    /* What the user should know now, and how far the work is, from 0 to 1. */
    void (*tell)(const char *news);
    void (*progress)(const char *stage, double part);
};

/* The report's frames have their names. */
ls_error ls_inspect_process(pid_t process, const struct ls_inspection *inspection,
                            struct ls_report *report, struct ls_arena *arena);

/* Sets `*is_bad_file` if the error is that the file is no core that can be read. */
ls_error ls_inspect_core(const char *path, const struct ls_inspection *inspection,
                         struct ls_report *report, bool *is_bad_file, struct ls_arena *arena);

/* Makes the process record its new blocks, and listen. One that has leakscan only starts to listen.
 */
ls_error ls_attach(pid_t process, const char *options, struct ls_arena *arena);
ls_error ls_detach(pid_t process, struct ls_arena *arena);

#endif
