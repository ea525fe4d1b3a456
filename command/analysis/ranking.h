/* Stacks and source lines in the order of the request's metric, without those that have nothing. */
#ifndef LS_COMMAND_ANALYSIS_RANKING_H
#define LS_COMMAND_ANALYSIS_RANKING_H

#include "command/analysis/cost.h"
#include "command/analysis/places.h"

struct ls_ranking {
    struct ls_ranked *items;
    size_t count;
};

/* The indexes are of stacks. */
struct ls_ranking ls_rank_stacks(const struct ls_request *request);
/* The indexes are of places. */
struct ls_ranking ls_rank_lines(const struct ls_request *request, const struct ls_places *places);

#endif
