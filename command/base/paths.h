/* Paths that the command is given or has to find. */
#ifndef LS_COMMAND_BASE_PATHS_H
#define LS_COMMAND_BASE_PATHS_H

#include "scanner/base/arena.h"

/* Anchors `*path` at the working directory. The file need not exist. */
ls_error ls_make_absolute(const char **path, struct ls_arena *arena);

/* What comes before the last slash of an absolute path. The root's folder is "/". */
const char *ls_folder_of(const char *path, struct ls_arena *arena);

/* The runtime that was built or installed with this command. */
ls_error ls_find_runtime(const char **path, struct ls_arena *arena);

/* Whether writing to the second path would replace the first. Either may be NULL or "-", and
 * neither file need exist yet. A device or a pipe can take both. */
bool ls_would_replace(const char *first, const char *second, struct ls_arena *arena);

#endif
