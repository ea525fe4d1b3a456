/* Walks the tree that a set of paths forms, without building it: a deep profile has many times more
 * nodes than paths. */
#ifndef LS_COMMAND_ANALYSIS_CALL_TREE_H
#define LS_COMMAND_ANALYSIS_CALL_TREE_H

#include "command/analysis/cost.h"
#include "command/analysis/places.h"

struct ls_path {
    struct ls_steps steps; /* From the root of the tree. */
    struct ls_cost cost;
    uint32_t stack;
};

struct ls_node {
    /* LS_NONE for the root, and for a node that stands for `hidden` light ones. */
    uint32_t step;
    size_t hidden;
    size_t depth; /* 0 for the root. */
    size_t children;
    bool first, last; /* Among its siblings. */
    struct ls_cost total, self;
    /* The paths through it. The first `ending` of them end here. */
    const struct ls_path *paths;
    size_t path_count, ending;
};

/* Set the first two fields, add paths, then walk. */
struct ls_call_tree {
    struct ls_arena *arena;
    uint64_t least_weight; /* Lighter siblings are summed up in one node. */
    LS_VECTOR(struct ls_path) paths;
    LS_VECTOR(struct ls_node) pending;
    LS_VECTOR(struct ls_ranked) branches;
    bool started;
};

/* Adds a copy of the steps, in their order or reversed. */
void ls_call_tree_add(struct ls_call_tree *tree, struct ls_path path, bool reversed);

/* Gives the next node, parents before children and the largest child first, or false at the end. */
bool ls_call_tree_next(struct ls_call_tree *tree, struct ls_node *node);

#endif
