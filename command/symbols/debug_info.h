/* A module's debug information. Each system has its own implementation. */
#ifndef LS_COMMAND_SYMBOLS_DEBUG_INFO_H
#define LS_COMMAND_SYMBOLS_DEBUG_INFO_H

#include "scanner/model/model.h"
#include "scanner/names/symbol_table.h"

/* Where to look for files. */
struct ls_debug_search {
    const struct ls_report *report;
    const char *const *folders; /* The user's own. Ends with NULL. */
    void (*progress)(void);
    struct ls_arena *arena;
    struct ls_folder_index *index; /* The implementation's own; NULL at first. */
};

static inline void ls_ignore_progress(void)
{
}

/* `folders` may be NULL. */
static inline struct ls_debug_search ls_debug_search_for(const struct ls_report *report,
                                                         const char *const folders[],
                                                         struct ls_arena *arena)
{
    static const char *const none[] = {NULL};
    return (struct ls_debug_search){report, folders ? folders : none, ls_ignore_progress, arena,
                                    NULL};
}

/* One level of inlining. The text is as the compiler wrote it, and lives as long as the handle. */
struct ls_source_place {
    const char *name, *linkage;
    const char *directory; /* What a relative `file` is relative to. */
    const char *file;
    uint32_t line;
};

/* From now on, what this machine lacks is asked of the servers in DEBUGINFOD_URLS, if any. */
void ls_allow_downloads(void);

/* NULL if there is no file of that very build. */
struct ls_debug_info *ls_debug_info_open(const struct ls_module *module,
                                         struct ls_debug_search *search);
void ls_debug_info_close(struct ls_debug_info *info);

/* Fills in the lookups from the fullest symbol table. The names live as long as the handle. */
void ls_debug_info_look_up(const struct ls_debug_info *info, enum ls_image_symbol_kind kind,
                           struct ls_lookups lookups);

/* Stores the places of `address`, inlined ones first, and returns their number, which may be 0.
 * The last is always the function that the others were inlined into. */
size_t ls_debug_info_places(struct ls_debug_info *info, uint64_t address,
                            struct ls_source_place places[], size_t capacity);

/* Whether the function around `address`, and not one inlined into it, is known to return one. */
bool ls_debug_info_returns_pointer(struct ls_debug_info *info, uint64_t address);

#endif
