/* Fills a report from a stream of tokens, by the snapshot's schema. It checks types; what can only
 * be judged in the whole report is left to command/load/validate.h. */
#ifndef LS_COMMAND_LOAD_BUILDER_H
#define LS_COMMAND_LOAD_BUILDER_H

#include "command/load/values.h"

/* An open object or array. */
struct ls_build_level {
    const struct ls_field *field;
    char *record;                  /* The struct that `field` describes a part of. */
    const struct ls_field *member; /* In an object: whose value comes next; NULL if unknown. */
    uint64_t seen;                 /* In an object: one bit for each member. */
    size_t count;                  /* In an array: the items so far. */
    LS_VECTOR(char) items;
};

enum { LS_SCHEMA_DEPTH = 8 };

/* Start from `{.report = report, .arena = arena}`, with the report zeroed. */
struct ls_builder {
    struct ls_report *report;
    struct ls_arena *arena;
    ls_error error; /* Names the member. Further tokens are ignored. */

    struct ls_build_level levels[LS_SCHEMA_DEPTH];
    unsigned depth;
    uint64_t tokens, loaded_bytes;
};

void ls_builder_take(struct ls_builder *builder, const struct ls_token *token);

#endif
