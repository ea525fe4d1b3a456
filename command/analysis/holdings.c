#include "command/analysis/holdings.h"

#include <inttypes.h>

#include "scanner/names/function_names.h"

/* The holders as trees under their roots. Nodes are the holders, then the roots. */
struct forest {
    const struct ls_report *report;
    struct ls_cost *below;
    uint32_t *parent, *first_child, *next_sibling;
};

static const char *root_place(const struct ls_places *places, const struct ls_root *root)
{
    if (root->frame == LS_NONE)
        return "";
    /* Inlined functions have no frame of their own: name the one that has. */
    struct ls_steps inlined = places->of_frame[root->frame];
    return places->places.items[inlined.items[inlined.count - 1]].label;
}

static const char *root_title(const struct ls_places *places, const struct ls_root *root)
{
    static const char *const kinds[LS_ROOT_KIND_COUNT] = {
        [LS_ROOT_GLOBAL] = "global",       [LS_ROOT_STACK] = "stack",
        [LS_ROOT_REGISTERS] = "registers", [LS_ROOT_THREAD_LOCAL] = "thread-local",
        [LS_ROOT_MAPPING] = "mapping",     [LS_ROOT_REGISTERED] = "registered root",
        [LS_ROOT_OTHER] = "other root",    [LS_ROOT_LEAK] = "leak",
    };
    struct ls_arena *arena = places->arena;
    const char *title = kinds[root->kind];
    if (*root->name)
        title = root->kind == LS_ROOT_OTHER ? root->name
                                            : ls_arena_format(arena, "%s %s", title, root->name);
    if (root->module != LS_NONE)
        title = ls_arena_format(arena, "%s in %s", title,
                                ls_file_name(places->report->modules.items[root->module].path));
    if (root->thread)
        title = ls_arena_format(arena, "%s of thread %" PRIu64, title, root->thread);
    if (*root->thread_name)
        title = ls_arena_format(arena, "%s%s \"%s\"", title, root->thread ? "" : " of thread",
                                root->thread_name);
    title = ls_printable(arena, title);
    const char *place = root_place(places, root);
    return *place ? ls_arena_format(arena, "%s, in the frame of %s", title, place) : title;
}

static struct forest grow_forest(const struct ls_places *places, const struct ls_metric *metric)
{
    const struct ls_report *report = places->report;
    size_t holders = report->holders.count, nodes = holders + report->roots.count;
    struct forest forest = {report, LS_MUST_NEW(places->arena, struct ls_cost, nodes),
                            LS_MUST_NEW(places->arena, uint32_t, nodes),
                            LS_MUST_NEW(places->arena, uint32_t, nodes),
                            LS_MUST_NEW(places->arena, uint32_t, nodes)};
    for (size_t node = 0; node < nodes; node++)
        forest.first_child[node] = LS_NONE;

    struct ls_ranked *ranked = LS_MUST_NEW(places->arena, struct ls_ranked, holders);
    for (uint32_t i = (uint32_t)holders; i-- > 0;) {
        const struct ls_holder *holder = &report->holders.items[i];
        bool follows =
            holder->parent < i && report->holders.items[holder->parent].root == holder->root;
        forest.parent[i] = follows ? holder->parent : (uint32_t)holders + holder->root;
        ls_cost_add(&forest.below[i], ls_cost_of(metric, holder->alone));
        ls_cost_add(&forest.below[i], ls_cost_of(metric, holder->shared));
        ls_cost_add(&forest.below[forest.parent[i]], forest.below[i]);
        ranked[i] = (struct ls_ranked){forest.below[i], i};
    }
    for (size_t rank = ls_rank(ranked, holders); rank-- > 0;) {
        uint32_t node = ranked[rank].index;
        forest.next_sibling[node] = forest.first_child[forest.parent[node]];
        forest.first_child[forest.parent[node]] = node;
    }
    return forest;
}

/* Without recursion: a chain can be as long as there are stacks. */
static void list_steps(const struct forest *forest, uint32_t top, struct ls_holding *holding,
                       struct ls_arena *arena)
{
    uint32_t depth = 0;
    for (uint32_t node = forest->first_child[top]; node != LS_NONE;) {
        const struct ls_holder *holder = &forest->report->holders.items[node];
        LS_MUST_PUSH(arena, &holding->steps,
                     (struct ls_chain_step){holder, depth, forest->below[node]});
        ls_amount_add(&holding->alone, holder->alone);
        ls_amount_add(&holding->shared, holder->shared);
        if (forest->first_child[node] != LS_NONE) {
            node = forest->first_child[node];
            depth++;
            continue;
        }
        for (; depth && forest->next_sibling[node] == LS_NONE; depth--)
            node = forest->parent[node];
        node = forest->next_sibling[node];
    }
}

/* That of the step with most below it. A thread's stack or registers hold only for a moment. */
static const char *sharer_of(const struct ls_places *places, const struct ls_holding *holding)
{
    const struct ls_root *best = NULL;
    uint64_t best_weight = 0;
    LS_FOR_EACH (step, &holding->steps) {
        if (step->holder->sharer == LS_NONE || step->holder->sharer == step->holder->root)
            continue;
        const struct ls_root *root = &places->report->roots.items[step->holder->sharer];
        bool lasts = root->kind != LS_ROOT_STACK && root->kind != LS_ROOT_REGISTERS;
        if (step->below.weight * (1 + lasts) > best_weight) {
            best = root;
            best_weight = step->below.weight * (1 + lasts);
        }
    }
    return best && ls_amount_present(holding->shared) ? root_title(places, best) : "";
}

struct ls_holdings ls_holdings_of(const struct ls_places *places, const struct ls_metric *metric)
{
    const struct ls_report *report = places->report;
    struct forest forest = grow_forest(places, metric);
    uint32_t first_root = (uint32_t)report->holders.count;
    struct ls_ranked *ranked = LS_MUST_NEW(places->arena, struct ls_ranked, report->roots.count);
    for (uint32_t i = 0; i < report->roots.count; i++)
        ranked[i] = (struct ls_ranked){forest.below[first_root + i], i};

    struct ls_holdings holdings = {.count = ls_rank(ranked, report->roots.count)};
    holdings.items = LS_MUST_NEW(places->arena, struct ls_holding, holdings.count);
    for (size_t i = 0; i < holdings.count; i++) {
        struct ls_holding *holding = &holdings.items[i];
        holding->root = &report->roots.items[ranked[i].index];
        holding->title = root_title(places, holding->root);
        holding->cost = ranked[i].cost;
        list_steps(&forest, first_root + ranked[i].index, holding, places->arena);
        holding->sharer = sharer_of(places, holding);
    }
    return holdings;
}

struct ls_scale ls_holdings_choose(struct ls_holdings *holdings, const struct ls_request *request)
{
    struct ls_scale scale = {.request = request};
    size_t kept = 0;
    LS_FOR_EACH (holding, holdings) {
        if (request->metric->totals & 1U << LS_LIVE || holding->root->kind == LS_ROOT_LEAK) {
            ls_cost_add(&scale.total, holding->cost);
            holdings->items[kept++] = *holding;
        }
    }
    holdings->count = kept;
    return scale;
}

bool ls_holding_prune(struct ls_holding *holding, struct ls_scale *scale)
{
    if (ls_scale_hides(scale, holding->cost))
        return false;
    uint32_t hidden_depth = LS_NONE;
    size_t kept = 0;
    LS_FOR_EACH (step, &holding->steps) {
        if (step->depth > hidden_depth)
            continue;
        hidden_depth = ls_scale_hides(scale, step->below) ? step->depth : LS_NONE;
        if (hidden_depth == LS_NONE)
            holding->steps.items[kept++] = *step;
    }
    holding->steps.count = kept;
    return true;
}
