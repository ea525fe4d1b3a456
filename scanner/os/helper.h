/* Runs another program from inside a check. */
#ifndef LS_OS_HELPER_H
#define LS_OS_HELPER_H

#include <sys/wait.h>

#include "scanner/base/arena.h"

/* Runs argv[0] with `input` as its standard input and collects its standard output. Its standard
 * error is discarded, and its environment is `environment`. Where the system allows, the host
 * sees no child and no signal.
 * The helper is killed when it has neither read nor written for `patience_ms`.
 * Returns NULL if it ended with status 0, and otherwise the cause in words. */
ls_error ls_helper_run(const char *const argv[], const char *const environment[],
                       struct ls_bytes input, int patience_ms, struct ls_arena *arena,
                       struct ls_bytes *output);

/* The same verdict from a wait status. */
static inline ls_error ls_helper_failure(int status, struct ls_arena *arena)
{
    if (!status)
        return NULL;
    return WIFSIGNALED(status)
               ? ls_arena_format(arena, "it was ended by signal %d", WTERMSIG(status))
               : ls_arena_format(arena, "it ended with status %d", WEXITSTATUS(status));
}

#endif
