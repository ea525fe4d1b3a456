/* Where a subcommand's result goes: a standard stream, or a file that appears whole or not at all.
 */
#ifndef LS_COMMAND_BASE_DESTINATION_H
#define LS_COMMAND_BASE_DESTINATION_H

#include "scanner/base/file.h"
#include "scanner/model/model.h"

struct ls_destination {
    struct ls_new_file file; /* Write to `file.out`. */
    const char *stream;      /* "standard output" or "standard error"; NULL for a file. */
    struct ls_arena *arena;
};

/* NULL and "-" are standard output. */
ls_error ls_destination_open(struct ls_destination *destination, const char *path,
                             struct ls_arena *arena);
void ls_destination_open_standard_error(struct ls_destination *destination, struct ls_arena *arena);

/* Only to learn early whether opening would work. */
ls_error ls_destination_try(const char *path, struct ls_arena *arena);

/* Keeps the result, unless `failure` says why it is worthless: then that is the error. A reader
 * that has left is no failure. */
ls_error ls_destination_close(struct ls_destination *destination, ls_error failure);

/* Writes a snapshot to `path`, which may be "-". */
ls_error ls_save_snapshot(const char *path, const struct ls_report *report, struct ls_arena *arena);

#endif
