/* Copies the runtime's stacks, frames and modules into a report, each once and when first needed.
 */
#ifndef LS_RUNTIME_STACKS_TRANSLATOR_H
#define LS_RUNTIME_STACKS_TRANSLATOR_H

#include "scanner/base/map.h"
#include "scanner/model/model.h"

struct ls_translator {
    struct ls_report *report;
    struct ls_arena *arena;
    uint32_t stack_limit;
    uint32_t *stack_indexes; /* By id: the index plus one. */
    struct ls_map frame_indexes, module_indexes;
};

/* Knows the stacks that exist now. Gives false when memory runs out. */
bool ls_translator_open(struct ls_translator *translator, struct ls_report *report,
                        struct ls_arena *arena);

/* From the runtime's id to the report's index; LS_NONE when memory runs out. */
uint32_t ls_translate_module(struct ls_translator *translator, uint32_t id);
uint32_t ls_translate_frame(struct ls_translator *translator, uint32_t id);
uint32_t ls_translate_stack_index(struct ls_translator *translator, uint32_t id);

/* The stack itself, or NULL. It moves when another is added. */
struct ls_stack *ls_translate_stack(struct ls_translator *translator, uint32_t id);

#endif
