/* Puts a question to the `leakscan` command, from inside the host. */
#ifndef LS_RUNTIME_ASK_ASK_H
#define LS_RUNTIME_ASK_ASK_H

#include "runtime/ask/naming.h"
#include "scanner/base/output.h"

/* `operand` goes first, unless it is NULL. */
ls_error ls_pack_question(const char *operand, const struct ls_report *question,
                          struct ls_buffer *packed);

/* Asks the command that started the run, or else starts one of the subcommands of
 * scanner/protocol/wire.h. Only a question about a baseline has an `operand`. */
ls_error ls_ask_command(const struct ls_command *command, const char *subcommand,
                        const char *operand, const struct ls_report *question,
                        struct ls_arena *arena, struct ls_bytes *answer);

#endif
