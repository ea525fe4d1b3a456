/* What the environment tells the processes of a run. */
#ifndef LS_COMMAND_LAUNCH_ENVIRONMENT_H
#define LS_COMMAND_LAUNCH_ENVIRONMENT_H

#include "scanner/options/options.h"

#define LS_OPTIONS_VARIABLE "LEAKSCAN_OPTIONS"

/* Appends KEY=VALUE to `*options`, which may be NULL. Fails for a value that the syntax cannot
 * hold. */
ls_error ls_append_option(const char **options, const char *key, const char *value,
                          struct ls_arena *arena);

/* The options as the runtime will read them. `warnings_fd` is -1 for none. */
struct ls_options ls_environment_options(int warnings_fd, struct ls_arena *arena);

/* Whether the environment turns the exit check off, in any of its ways. */
bool ls_checks_are_off(struct ls_arena *arena);

/* These change the command's own environment, for a child that is about to execute. */
/* Makes the options' relative paths hold in processes that start in another folder. */
ls_error ls_anchor_option_paths(struct ls_arena *arena);
/* Has the libraries that can do so use malloc, and not pools in which a leak is not seen. */
ls_error ls_ask_for_plain_malloc(struct ls_arena *arena);

#endif
