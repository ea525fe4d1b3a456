/* Debug files from the servers in DEBUGINFOD_URLS. */
#ifndef LS_COMMAND_SYMBOLS_LINUX_DEBUGINFOD_H
#define LS_COMMAND_SYMBOLS_LINUX_DEBUGINFOD_H

#include "scanner/base/arena.h"

/* The path of the file in the client's cache, or NULL. Always NULL without ls_allow_downloads().
 * `name` is for messages. */
const char *ls_download_debug_file(const char *build_id, const char *name, struct ls_arena *arena);

#endif
