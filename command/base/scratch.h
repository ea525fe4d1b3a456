/* A temporary folder that anyone may pass through and nobody else may list, so that a descendant
 * that drops its privileges still reaches the files whose names it was told. */
#ifndef LS_COMMAND_BASE_SCRATCH_H
#define LS_COMMAND_BASE_SCRATCH_H

#include "scanner/base/arena.h"

/* Gives an absolute path that the loader's preload variable can hold. */
ls_error ls_scratch_create(const char **folder, struct ls_arena *arena);
/* Gives a path in the folder that cannot be guessed. */
ls_error ls_scratch_secret_path(const char *folder, const char **path, struct ls_arena *arena);
/* Removes the folder and the files in it. */
void ls_scratch_remove(const char *folder);

#endif
