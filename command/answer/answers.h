/* The answers to the runtime's questions: see scanner/protocol/wire.h. An error is an answer too,
 * since the runtime reads no standard error. */
#ifndef LS_COMMAND_ANSWER_ANSWERS_H
#define LS_COMMAND_ANSWER_ANSWERS_H

#include "scanner/protocol/wire.h"

/* `progress` is called now and then during the work. */
void ls_answer_with_names(struct ls_output *out, struct ls_bytes question, void (*progress)(void),
                          struct ls_arena *arena);
void ls_answer_with_excuses(struct ls_output *out, struct ls_bytes question,
                            const struct ls_report *baseline, struct ls_arena *arena);
/* The same from a file. */
void ls_answer_from_baseline(struct ls_output *out, struct ls_bytes question,
                             const char *baseline_path, struct ls_arena *arena);

#endif
