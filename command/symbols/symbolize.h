/* Names frames from debug information. This belongs to the command, and uses malloc. */
#ifndef LS_COMMAND_SYMBOLS_SYMBOLIZE_H
#define LS_COMMAND_SYMBOLS_SYMBOLIZE_H

#include "scanner/model/model.h"

/* Names the frames that lack a name or a line, and demangles the names of frames and roots.
 * `debug_folders` ends with NULL, or is NULL. They are searched besides the modules' own paths and
 * the system's folder. A file whose build id is not the module's is never used. */
void ls_symbolize_report(struct ls_report *report, const char *const debug_folders[],
                         struct ls_arena *arena);

/* The same, calling `progress` after each file that it opens and each frame that it looks up. */
void ls_symbolize_with_progress(struct ls_report *report, const char *const debug_folders[],
                                void (*progress)(void), struct ls_arena *arena);

enum { LS_KEPT_MODULES = 16 };

/* Debug information that stays open from one report to the next. Start from a zeroed one. */
struct ls_kept_modules {
    struct ls_kept_module {
        uint64_t key, last_use;
        struct ls_debug_info *info;
        struct ls_arena arena;
    } items[LS_KEPT_MODULES];
    uint64_t uses;
};

/* `keys` has one for each of the report's modules, which changes whenever its file does. */
void ls_symbolize_keeping(struct ls_report *report, struct ls_kept_modules *kept,
                          const uint64_t *keys, void (*progress)(void), struct ls_arena *arena);
void ls_kept_modules_close(struct ls_kept_modules *kept);

#endif
