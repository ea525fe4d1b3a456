/* Puts a question to the `leakscan` command, from inside the host. */
#ifndef LS_RUNTIME_ASK_ASK_H
#define LS_RUNTIME_ASK_ASK_H

#include "runtime/ask/naming.h"

/* Runs one of the subcommands of scanner/protocol/wire.h. `operand` may be NULL. */
ls_error ls_ask_command(const struct ls_command *command, const char *subcommand,
                        const char *operand, const struct ls_report *question,
                        struct ls_arena *arena, struct ls_bytes *answer);

#endif
