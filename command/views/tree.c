/* The tree view: the calls from the outermost function in, then each function's own totals. */
#include <string.h>

#include "command/analysis/call_tree.h"
#include "command/analysis/columns.h"
#include "command/views/views.h"
#include "scanner/names/function_names.h"

struct function_costs {
    struct ls_cost inclusive, self;
    const struct ls_stack *last_counted;
};

struct view {
    const struct ls_request *request;
    struct ls_scale scale;
    struct ls_places places;
    struct ls_call_tree tree;
    struct function_costs *functions;
    struct ls_amount widest;
    size_t deepest;
};

/* A function that calls itself is one node. One that comes back through others appears again in the
 * tree, but still counts once in its inclusive cost. */
static void add_stack(struct view *view, const struct ls_stack *stack)
{
    struct ls_cost cost = ls_stack_cost(view->request->metric, stack);
    if (!cost.present)
        return;
    struct ls_steps steps = ls_stack_places(&view->places, stack);
    size_t kept = 0;
    for (size_t i = 0; i < steps.count; i++) {
        uint32_t function = view->places.places.items[steps.items[i]].function;
        struct function_costs *costs = &view->functions[function];
        if (costs->last_counted != stack)
            ls_cost_add(&costs->inclusive, cost);
        costs->last_counted = stack;
        if (!kept || steps.items[kept - 1] != function)
            steps.items[kept++] = function;
    }
    steps.count = kept;
    ls_cost_add(&view->functions[steps.items[0]].self, cost);
    ls_call_tree_add(&view->tree, (struct ls_path){.steps = steps, .cost = cost}, true);
    view->deepest = ls_max(view->deepest, kept);
    view->widest.bytes += (int64_t)ls_magnitude(cost.amount.bytes);
    view->widest.blocks += (int64_t)ls_magnitude(cost.amount.blocks);
}

static const char **function_labels(const struct ls_places *places)
{
    const char **labels = LS_MUST_NEW(places->arena, const char *, places->functions.count);
    for (size_t i = 0; i < places->functions.count; i++) {
        const struct ls_function *function = &places->functions.items[i];
        labels[i] = *function->origin ? ls_arena_format(places->arena, "%s (%s)", function->name,
                                                        ls_file_name(function->origin))
                                      : function->name;
    }
    return labels;
}

static int column_width(const struct ls_report *report, int64_t widest)
{
    return (int)ls_max(strlen(ls_number(report, widest).text), strlen("BLOCKS"));
}

/* An only callee goes straight below its caller, so that deep stacks stay on the screen. */
static void write_nodes(struct view *view, const char **labels)
{
    enum { INDENT = 3 };
    const struct ls_report *report = view->request->report;
    struct ls_output *out = view->request->out;
    int wide = column_width(report, view->widest.bytes);
    int narrow = column_width(report, view->widest.blocks);
    int self = view->request->metric->counts_blocks ? narrow : wide;
    char *margin = LS_MUST_NEW(view->tree.arena, char, (view->deepest + 1) * INDENT + 1);
    size_t *margin_at = LS_MUST_NEW(view->tree.arena, size_t, view->deepest + 1);

    ls_print(out, "\n  %*s  %*s  %8s  %*s  CALLS, OUTERMOST FIRST\n", wide, "BYTES", narrow,
             "BLOCKS", "SHARE", self, "SELF");
    for (struct ls_node node; !out->error && ls_call_tree_next(&view->tree, &node);) {
        if (!node.depth)
            continue;
        ls_print(out, "  %*s  %*s  %8s  %*s  ", wide,
                 ls_number(report, node.total.amount.bytes).text, narrow,
                 ls_number(report, node.total.amount.blocks).text,
                 ls_share(&view->scale, node.total.value).text, self,
                 node.self.present ? ls_number(report, node.self.value).text : ".");
        size_t length = margin_at[node.depth - 1];
        ls_write(out, margin, length);
        if (!node.first || !node.last) {
            ls_write_text(out, node.last ? "`- " : "|- ");
            ls_format(margin + length, INDENT + 1, "%c  ", node.last ? ' ' : '|');
            length += INDENT;
        }
        margin_at[node.depth] = length;
        if (node.hidden)
            ls_print(out, "(%zu below the threshold)\n", node.hidden);
        else
            ls_print(out, "%s\n", labels[node.step]);
    }
}

static void write_functions(struct view *view, const char **labels)
{
    size_t count = view->places.functions.count;
    struct ls_ranked *ranked = LS_MUST_NEW(view->tree.arena, struct ls_ranked, count);
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (struct ls_ranked){view->functions[i].inclusive, i};
    count = ls_rank(ranked, count);

    struct ls_columns table = {view->request, "By function, with all that it calls",
                               .headings = {"BYTES", "BLOCKS", "SHARE", "SELF", "FUNCTION"}};
    uint64_t least_weight = view->tree.least_weight;
    for (const struct ls_ranked *row = ranked; row < ranked + count; row++) {
        if (row->cost.weight < least_weight)
            continue;
        ls_columns_number(&table, row->cost.amount.bytes);
        ls_columns_number(&table, row->cost.amount.blocks);
        ls_columns_text(&table, ls_share(&view->scale, row->cost.value).text);
        ls_columns_number(&table, view->functions[row->index].self.value);
        ls_columns_text(&table, labels[row->index]);
    }
    ls_columns_write(&table);
}

const char *ls_write_tree(const struct ls_request *request)
{
    struct view view = {.request = request, .scale = ls_scale_of(request)};
    if (!ls_write_metric_title(&view.scale, "as a call tree"))
        return NULL;
    view.places = ls_places_of(request->report, request->arena);
    view.tree.arena = request->arena;
    view.tree.least_weight = ls_scale_least_weight(&view.scale);
    view.functions =
        LS_MUST_NEW(request->arena, struct function_costs, view.places.functions.count);
    LS_FOR_EACH (stack, &request->report->stacks)
        add_stack(&view, stack);

    const char **labels = function_labels(&view.places);
    write_nodes(&view, labels);
    write_functions(&view, labels);
    return NULL;
}
