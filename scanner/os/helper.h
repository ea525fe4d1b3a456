/* Runs another program from inside a check. */
#ifndef LS_OS_HELPER_H
#define LS_OS_HELPER_H

#include "scanner/base/arena.h"

/* Runs argv[0] with `input` as its standard input and collects its standard output. Its standard
 * error is discarded, and its environment is `environment`. The host sees no child and no signal.
 * The helper is killed when it has neither read nor written for `patience_ms`.
 * Returns NULL if it ended with status 0, and otherwise the cause in words. */
const char *ls_helper_run(const char *const argv[], const char *const environment[],
                          struct ls_bytes input, int patience_ms, struct ls_arena *arena,
                          struct ls_bytes *output);

#endif
