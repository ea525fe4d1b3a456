/* The one answer to "is this the same?" for the parts of different reports: keys, which hold
 * wherever the modules were loaded. docs/dev/matching.md says who uses which level. */
#ifndef LS_COMMAND_MATCH_IDENTITY_H
#define LS_COMMAND_MATCH_IDENTITY_H

#include "scanner/base/map.h"
#include "scanner/model/model.h"

/* Each gives `key` extended by one more part. */
uint64_t ls_key_text(uint64_t key, const char *text);
uint64_t ls_key_number(uint64_t key, uint64_t number);

uint64_t ls_module_key(const struct ls_module *module);
uint64_t ls_frame_key(const struct ls_report *report, const struct ls_frame *frame);

/* How alike two stacks must be to share a key, from the strictest level on. The loosest of all,
 * resemblance, has no key: see command/match/resemblance.h. */
enum ls_level {
    LS_SAME_ADDRESSES, /* The same calls in the same builds, with or without names. */
    LS_SAME_SOURCE,    /* They read alike up to main. A frame without a line goes by its address. */
    LS_SAME_LINES,     /* The same functions and line numbers, however they were compiled. */
    LS_SAME_FUNCTIONS, /* The same fingerprint. */
};

/* A key for each stack, or NULL when memory runs out. */
uint64_t *ls_stack_keys(const struct ls_report *report, enum ls_level level,
                        struct ls_arena *arena);

/* Gives the stacks of any number of reports one key if they have the same addresses or the same
 * source. Start from `{.arena = arena}`. */
struct ls_stack_index {
    struct ls_arena *arena;
    struct ls_map by_addresses, by_source;
    uint32_t count;
};

/* A key for each stack, or NULL when memory runs out. */
uint64_t *ls_index_stacks(struct ls_stack_index *index, const struct ls_report *report,
                          struct ls_arena *scratch);

#endif
