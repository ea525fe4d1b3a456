/* Folded stacks, for flamegraph.pl: "outer;inner VALUE". */
#include <inttypes.h>
#include <string.h>

#include "command/analysis/call_tree.h"
#include "command/formats/exports.h"

static const char *folded_name(struct ls_arena *arena, const char *name)
{
    name = ls_without(arena, name, ';', ":");
    /* Readers would take a number at the end for a second value. */
    const char *space = strrchr(name, ' ');
    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        return ls_arena_format(arena, "%.*s_%s", (int)(space - name), name, space + 1);
    return name;
}

static void write_line(const struct ls_request *request, const char **names,
                       const struct ls_node *node)
{
    /* The format has no negative values. */
    if (request->report->is_difference)
        ls_write_text(request->out, node->self.value < 0 ? "(shrank);" : "(grew);");
    for (size_t i = 0; i < node->depth; i++) {
        ls_write_text(request->out, names[node->paths->steps.items[i]]);
        ls_write(request->out, i + 1 < node->depth ? ";" : " ", 1);
    }
    ls_print(request->out, "%" PRIu64 "\n", ls_magnitude(node->self.value));
}

const char *ls_write_folded(const struct ls_request *request)
{
    ls_warn_of_problems(request->report);
    struct ls_places places = ls_places_of(request->report, request->arena);
    const char **names = LS_MUST_NEW(request->arena, const char *, places.functions.count);
    for (size_t i = 0; i < places.functions.count; i++)
        names[i] = folded_name(request->arena, places.functions.items[i].name);

    struct ls_call_tree tree = {.arena = request->arena};
    LS_FOR_EACH (stack, &request->report->stacks) {
        struct ls_path path = {.cost = ls_stack_cost(request->metric, stack)};
        if (!path.cost.value)
            continue;
        path.steps = ls_stack_places(&places, stack);
        LS_FOR_EACH (step, &path.steps)
            *step = places.places.items[*step].function;
        ls_call_tree_add(&tree, path, true);
    }
    for (struct ls_node node; ls_call_tree_next(&tree, &node);)
        if (node.self.value)
            write_line(request, names, &node);
    return NULL;
}
