/* What starting a program under the runtime needs from the operating system. */
#ifndef LS_COMMAND_BASE_PLATFORM_H
#define LS_COMMAND_BASE_PLATFORM_H

#include <signal.h>
#include <sys/types.h>

#include "scanner/image/insertion.h"

/* The loader's variable, and the characters that a path in it cannot hold. */
extern const char ls_preload_variable[], ls_preload_specials[];
extern const char ls_runtime_file_name[];

/* The command's own executable with links resolved, or NULL. */
const char *ls_own_executable(struct ls_arena *arena);

struct ls_obstacle ls_executable_obstacle(const char *path);

/* Whether the system sent the signal, as a terminal's keys make it do, and not some process. */
bool ls_signal_is_from_system(const siginfo_t *signal);

/* In a new child: SIGKILL, which `parent` cannot pass on, is to end this process too. */
void ls_end_with_parent(pid_t parent);

#endif
