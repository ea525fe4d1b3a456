/* Paths that the command is given or has to find. */
#ifndef LS_COMMAND_BASE_PATHS_H
#define LS_COMMAND_BASE_PATHS_H

#include "scanner/base/arena.h"

/* Anchors a path at the working directory. The file need not exist. NULL, with errno, on failure.
 */
const char *ls_absolute_path(const char *path, struct ls_arena *arena);

/* What comes before the last slash of an absolute path. The root's folder is "/". */
const char *ls_folder_of(const char *path, struct ls_arena *arena);

/* The runtime that was built or installed with this command, or NULL after saying why not. */
const char *ls_find_runtime(struct ls_arena *arena);

#endif
