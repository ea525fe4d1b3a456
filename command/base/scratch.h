/* A temporary folder that anyone may pass through and nobody else may list, so that a descendant
 * that drops its privileges still reaches the files whose names it was told. */
#ifndef LS_COMMAND_BASE_SCRATCH_H
#define LS_COMMAND_BASE_SCRATCH_H

#include "scanner/base/arena.h"

/* An absolute path that the loader's preload variable can hold, or NULL with errno. */
const char *ls_scratch_create(struct ls_arena *arena);
/* A path in the folder that cannot be guessed, or NULL with errno. */
const char *ls_scratch_secret_path(const char *folder, struct ls_arena *arena);
/* Removes the folder and the files in it. */
void ls_scratch_remove(const char *folder);

#endif
