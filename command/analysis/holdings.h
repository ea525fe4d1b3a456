/* A report's roots and holders, arranged for reading: in the holders view and the HTML report. */
#ifndef LS_COMMAND_ANALYSIS_HOLDINGS_H
#define LS_COMMAND_ANALYSIS_HOLDINGS_H

#include "command/analysis/cost.h"
#include "command/analysis/places.h"

struct ls_chain_step {
    const struct ls_holder *holder;
    uint32_t depth;       /* 0 if the root points here. */
    struct ls_cost below; /* This step and all that follow from it. */
};

/* One root and what it holds. */
struct ls_holding {
    const struct ls_root *root;
    const char *title;  /* Printable. */
    const char *sharer; /* The title of another root that leads to what is shared, or "". */
    struct ls_amount alone, shared;
    struct ls_cost cost; /* Of both. */
    /* Each step is followed by those that it leads to, the largest first. */
    LS_VECTOR(struct ls_chain_step) steps;
};

struct ls_holdings {
    struct ls_holding *items;
    size_t count;
};

/* The roots that hold something, or whose holdings changed, the largest first. */
struct ls_holdings ls_holdings_of(const struct ls_places *places, const struct ls_metric *metric);

/* Keeps only the leaks if the metric counts nothing else. Gives the scale of what is left. */
struct ls_scale ls_holdings_choose(struct ls_holdings *holdings, const struct ls_request *request);

/* Drops the chains that are below the threshold. Gives false if the whole holding is. */
bool ls_holding_prune(struct ls_holding *holding, struct ls_scale *scale);

#endif
