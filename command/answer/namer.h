/* A process that names frames for a whole run. Debug information is other people's data, and a
 * crash over it must not take the run along. */
#ifndef LS_COMMAND_ANSWER_NAMER_H
#define LS_COMMAND_ANSWER_NAMER_H

#include <sys/types.h>

#include "scanner/base/output.h"

#define LS_NAMER_SUBCOMMAND "internal-namer"

/* Start from a zeroed one. The process is started by the first question. */
struct ls_namer {
    pid_t pid;
    int socket;
};

/* Puts a question of scanner/protocol/wire.h. `waiting` is called often meanwhile. */
ls_error ls_namer_ask(struct ls_namer *namer, struct ls_bytes question, struct ls_buffer *answer,
                      void (*waiting)(void *context), void *context);
void ls_namer_stop(struct ls_namer *namer);

/* That process's work: it answers on its standard input until that ends. */
void ls_namer_serve(void);

#endif
