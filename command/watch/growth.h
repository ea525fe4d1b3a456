/* Follows live bytes by stack, and resident bytes by cause, through a run of checks. */
#ifndef LS_COMMAND_WATCH_GROWTH_H
#define LS_COMMAND_WATCH_GROWTH_H

#include "command/analysis/ranking.h"
#include "command/analysis/resident.h"

struct ls_trend {
    struct ls_amount first, now; /* For a resident row: its bytes with those in swap, and count. */
    int64_t previous_bytes, leaked_bytes;
    uint32_t rises; /* Intervals in which it grew. */
    uint32_t index; /* Of its stack in the latest report, or of its row in the latest residency. */
};

struct ls_trends {
    struct ls_map by_key;
    LS_VECTOR(struct ls_trend) all;
    struct ls_ranking grown; /* Since the first check, the steadiest growth first. */
};

/* Start from `{.arena = arena}`. Its size depends on the causes, not on the number of checks. */
struct ls_growth {
    struct ls_arena *arena;
    struct ls_trends stacks, rows;
    uint32_t checks;
    int64_t first_milliseconds;

    /* Of the latest check. Like the rankings, these last as long as its request. */
    const struct ls_request *request;
    int64_t elapsed_milliseconds;
    struct ls_amount live, leaked;
    struct ls_residency residency;
    struct ls_places places;
};

void ls_growth_add(struct ls_growth *growth, const struct ls_request *request);

static inline int64_t ls_trend_growth(const struct ls_trend *trend)
{
    return trend->now.bytes - trend->first.bytes;
}

int64_t ls_trend_bytes_per_second(const struct ls_growth *growth, const struct ls_trend *trend);

/* Each writes the latest check, with at most `top` stacks and as many resident rows. */
typedef void ls_growth_writer_fn(const struct ls_growth *growth, size_t top);
ls_growth_writer_fn ls_write_growth_text;
ls_growth_writer_fn ls_write_growth_json;
ls_growth_writer_fn ls_write_growth_prometheus;

/* How many places of a stack a label has. */
enum { LS_GROWTH_PLACES = 4 };

#endif
