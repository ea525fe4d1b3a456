/* Keys under which the parts of different snapshots are the same. They hold wherever the modules
 * were loaded, but not across a rebuild. */
#ifndef LS_COMMAND_MATCH_IDENTITY_H
#define LS_COMMAND_MATCH_IDENTITY_H

#include "scanner/model/model.h"

/* Each gives `key` extended by one more part. */
uint64_t ls_key_text(uint64_t key, const char *text);
uint64_t ls_key_number(uint64_t key, uint64_t number);

uint64_t ls_module_key(const struct ls_module *module);
uint64_t ls_frame_key(const struct ls_report *report, const struct ls_frame *frame);

/* A key for each stack, or NULL when memory runs out. */
uint64_t *ls_stack_keys(const struct ls_report *report, struct ls_arena *arena);
/* The same, but by source lines where there are any, so stacks that read alike have one key. */
uint64_t *ls_stack_line_keys(const struct ls_report *report, struct ls_arena *arena);

#endif
