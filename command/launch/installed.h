/* Shared libraries that the system has. */
#ifndef LS_COMMAND_LAUNCH_INSTALLED_H
#define LS_COMMAND_LAUNCH_INSTALLED_H

#include "scanner/base/arena.h"

/* File names of the allocators worth comparing. NULL follows the last. */
extern const char *const ls_known_allocators[];

/* The path of the library with this file name, where the loader would look for it; or NULL. */
const char *ls_installed_library(const char *name, struct ls_arena *arena);

#endif
