#include "command/analysis/call_tree.h"

#include <stdlib.h>
#include <string.h>

void ls_call_tree_add(struct ls_call_tree *tree, struct ls_path path, bool reversed)
{
    size_t count = path.steps.count;
    uint32_t *copy = LS_MUST_NEW(tree->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        copy[i] = path.steps.items[reversed ? count - 1 - i : i];
    path.steps.items = copy;
    path.cost.present = true;
    LS_MUST_PUSH(tree->arena, &tree->paths, path);
}

/* Any order will do that keeps the paths through a node together, the shortest first. */
static int compare_paths(const void *left, const void *right)
{
    const struct ls_steps *a = &((const struct ls_path *)left)->steps;
    const struct ls_steps *b = &((const struct ls_path *)right)->steps;
    int order = memcmp(a->items, b->items, ls_min(a->count, b->count) * sizeof *a->items);
    return order ? order : ls_order(a->count, b->count);
}

static void start(struct ls_call_tree *tree)
{
    if (tree->paths.count)
        qsort(tree->paths.items, tree->paths.count, sizeof *tree->paths.items, compare_paths);
    struct ls_node root = {.step = LS_NONE, .first = true, .last = true};
    root.paths = tree->paths.items;
    root.path_count = tree->paths.count;
    LS_FOR_EACH (path, &tree->paths)
        ls_cost_add(&root.total, path->cost);
    LS_MUST_PUSH(tree->arena, &tree->pending, root);
    tree->started = true;
}

/* The number of paths from `first` on that take the same step out of the node. */
static size_t branch_size(const struct ls_node *node, size_t first)
{
    uint32_t step = node->paths[first].steps.items[node->depth];
    size_t low = first + 1, high = node->path_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (node->paths[middle].steps.items[node->depth] == step)
            low = middle + 1;
        else
            high = middle;
    }
    return low - first;
}

/* Ranks the node's branches, each indexed by its first path. */
static void find_branches(struct ls_call_tree *tree, const struct ls_node *node)
{
    tree->branches.count = 0;
    for (size_t first = node->ending; first < node->path_count;) {
        size_t size = branch_size(node, first);
        struct ls_ranked branch = {.index = (uint32_t)first};
        if (size == node->path_count)
            branch.cost = node->total;
        else
            for (size_t i = first; i < first + size; i++)
                ls_cost_add(&branch.cost, node->paths[i].cost);
        LS_MUST_PUSH(tree->arena, &tree->branches, branch);
        first += size;
    }
    ls_rank(tree->branches.items, tree->branches.count);
}

/* The last child goes in first, to come out last. */
static void push_children(struct ls_call_tree *tree, struct ls_node *node)
{
    size_t bottom = tree->pending.count;
    struct ls_node rest = {.step = LS_NONE, .depth = node->depth + 1};
    LS_FOR_EACH (branch, &tree->branches) {
        if (branch->cost.weight < tree->least_weight) {
            ls_cost_add(&rest.total, branch->cost);
            rest.hidden++;
        }
    }
    if (rest.hidden)
        LS_MUST_PUSH(tree->arena, &tree->pending, rest);
    for (size_t i = tree->branches.count; i-- > 0;) {
        const struct ls_ranked *branch = &tree->branches.items[i];
        const struct ls_path *paths = &node->paths[branch->index];
        if (branch->cost.weight >= tree->least_weight)
            LS_MUST_PUSH(tree->arena, &tree->pending,
                         (struct ls_node){.step = paths->steps.items[node->depth],
                                          .depth = node->depth + 1,
                                          .total = branch->cost,
                                          .paths = paths,
                                          .path_count = branch_size(node, branch->index)});
    }
    node->children = tree->pending.count - bottom;
    if (node->children) {
        tree->pending.items[bottom].last = true;
        tree->pending.items[tree->pending.count - 1].first = true;
    }
}

bool ls_call_tree_next(struct ls_call_tree *tree, struct ls_node *node)
{
    if (!tree->started)
        start(tree);
    if (!tree->pending.count)
        return false;
    *node = tree->pending.items[--tree->pending.count];
    while (node->ending < node->path_count && node->paths[node->ending].steps.count == node->depth)
        ls_cost_add(&node->self, node->paths[node->ending++].cost);
    find_branches(tree, node);
    push_children(tree, node);
    return true;
}
