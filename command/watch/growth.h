/* Follows each stack's live bytes through a run of checks of one process. */
#ifndef LS_COMMAND_WATCH_GROWTH_H
#define LS_COMMAND_WATCH_GROWTH_H

#include "command/analysis/request.h"
#include "scanner/base/map.h"

struct ls_trend {
    struct ls_amount first, now;
    int64_t previous_bytes, leaked_bytes;
    uint32_t rises; /* Intervals in which it grew. */
    uint32_t stack; /* In the latest report. */
};

/* Start from `{.arena = arena}`. Its size depends on the stacks, not on the number of checks. */
struct ls_growth {
    struct ls_arena *arena;
    struct ls_map by_key;
    LS_VECTOR(struct ls_trend) trends;
    uint32_t checks;
    int64_t first_milliseconds;
};

/* Adds the request's report, and writes its totals and the `most_rows` stacks that grow most. */
void ls_growth_add(struct ls_growth *growth, const struct ls_request *request, size_t most_rows);

#endif
