/* What SARIF's results are made of: messages, locations and stacks. */
#ifndef LS_COMMAND_FORMATS_SARIF_PARTS_H
#define LS_COMMAND_FORMATS_SARIF_PARTS_H

#include "command/analysis/own_code.h"
#include "scanner/text/json_writer.h"

struct ls_sarif {
    struct ls_json json;
    const struct ls_report *report;
    struct ls_sources sources;
    struct ls_arena *arena;
    LS_VECTOR(char) text; /* For one string at a time. */
};

/* One function of a stack, inlined or not. */
struct ls_sarif_call {
    const struct ls_frame *frame;
    const struct ls_symbol *symbol;
    const struct ls_source *source;
};

void ls_sarif_message(struct ls_sarif *writer, const char *key, const char *text);
void ls_sarif_root(struct ls_sarif *writer);

/* The innermost of the calls that are most the user's own. It has no frame for an empty stack. */
struct ls_sarif_call ls_sarif_own_call(const struct ls_sarif *writer, const struct ls_stack *stack);

/* A location that always has a file, as GitHub demands: the program's, if the call has none. */
void ls_sarif_place(struct ls_sarif *writer, const char *key, struct ls_sarif_call call);

void ls_sarif_stack(struct ls_sarif *writer, const struct ls_stack *stack);
/* The same calls from the outermost on, in the form that GitHub shows, and then the events of
 * the stack's story. */
void ls_sarif_code_flow(struct ls_sarif *writer, const struct ls_stack *stack, bool with_story);

#endif
