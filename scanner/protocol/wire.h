/* How the runtime and the command that it starts talk: a report each way, packed for a reader that
 * cannot parse JSON. The format is private, and a message from another version is refused.
 *
 * A message is any number of LS_WIRE_BUSY bytes, a tag, and then a report or an error text. */
#ifndef LS_PROTOCOL_WIRE_H
#define LS_PROTOCOL_WIRE_H

#include "scanner/base/output.h"
#include "scanner/model/model.h"

/* Reads modules, frames and roots, and answers with the same, named. */
#define LS_WIRE_NAME_SUBCOMMAND "internal-name"
/* Answers with the leaking stacks of the snapshot that is its operand. */
#define LS_WIRE_BASELINE_SUBCOMMAND "internal-baseline"

/* Shows that a long job has not hung. */
#define LS_WIRE_BUSY "."

void ls_wire_write_report(struct ls_output *out, const struct ls_report *report);
void ls_wire_write_error(struct ls_output *out, ls_error error);

/* Returns NULL, the error that was sent, or what is wrong with the message.
 * The report's text points into `message`. */
ls_error ls_wire_read(struct ls_bytes message, struct ls_arena *arena, struct ls_report *report);

#endif
