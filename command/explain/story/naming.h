/* Gives what was seen a place in a report, and names. */
#ifndef LS_COMMAND_EXPLAIN_STORY_NAMING_H
#define LS_COMMAND_EXPLAIN_STORY_NAMING_H

#include "command/analysis/own_code.h"
#include "command/explain/story/sighting.h"
#include "scanner/base/map.h"

struct ls_namer {
    struct ls_report *report;
    const char *const *debug_folders;
    struct ls_arena *arena;
    struct ls_map modules, frames;
    struct ls_sources sources;
};

/* Adds the frames of all sightings to the report, and looks their names up. Some may be NULL. */
struct ls_namer ls_namer_open(struct ls_report *report, const struct ls_sighting *const sightings[],
                              size_t count, const char *const debug_folders[],
                              struct ls_arena *arena);

/* These are for parts of those sightings. */
const struct ls_frame *ls_namer_frame(struct ls_namer *namer, struct ls_spot spot);
/* No deeper than the report's own stacks. */
struct ls_stack ls_namer_stack(struct ls_namer *namer, const struct ls_seen_stack *seen);
/* "in the variable cache", or "". */
const char *ls_namer_holder(struct ls_namer *namer, const struct ls_seen_holder *holder);

#endif
