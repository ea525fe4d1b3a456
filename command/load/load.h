/* Reads the snapshot format of docs/snapshot-format.md. This belongs to the command. */
#ifndef LS_COMMAND_LOAD_LOAD_H
#define LS_COMMAND_LOAD_LOAD_H

#include "scanner/model/model.h"

/* `path` may be a pipe, or "-" for standard input. An error names the file.
 * On success the report has passed ls_validate_report(). */
ls_error ls_load_snapshot(const char *path, struct ls_report *report, struct ls_arena *arena);

/* The same, but a difference is refused. */
ls_error ls_load_baseline(const char *path, struct ls_report *report, struct ls_arena *arena);

/* A snapshot from an open descriptor, which messages call `name`. */
ls_error ls_load_snapshot_from(int fd, const char *name, struct ls_report *report,
                               struct ls_arena *arena);

#endif
