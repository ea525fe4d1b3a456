/* Names the frames of many reports, each frame only once. */
#ifndef LS_COMMAND_ANSWER_NAME_CACHE_H
#define LS_COMMAND_ANSWER_NAME_CACHE_H

#include "command/symbols/symbolize.h"
#include "scanner/base/map.h"

/* Start from a zeroed one. */
struct ls_name_cache {
    struct ls_arena arena;
    struct ls_map by_key;
    LS_VECTOR(struct ls_frame) frames;
    size_t names_given;
    struct ls_kept_modules modules;
};

/* The names last until the next call. */
ls_error ls_name_from_cache(struct ls_name_cache *cache, struct ls_report *report,
                            void (*progress)(void), struct ls_arena *scratch);
void ls_name_cache_release(struct ls_name_cache *cache);

#endif
