/* How the runtime and the command that it starts talk: in records, packed for a reader that
 * cannot parse JSON. The format is private, and a message from another version is refused.
 *
 * A message is any number of LS_WIRE_BUSY bytes, a tag, and then a record or an error text. */
#ifndef LS_PROTOCOL_WIRE_H
#define LS_PROTOCOL_WIRE_H

#include "scanner/base/output.h"
#include "scanner/model/baseline.h"

/* Reads modules, frames and roots, and answers with the same, named. */
#define LS_WIRE_NAME_SUBCOMMAND "internal-name"
/* Reads a named report, and answers with what the snapshot that is its operand excuses of it. */
#define LS_WIRE_BASELINE_SUBCOMMAND "internal-baseline"

/* Shows that a long job has not hung. */
#define LS_WIRE_BUSY "."

void ls_wire_write_report(struct ls_output *out, const struct ls_report *report);
void ls_wire_write_error(struct ls_output *out, ls_error error);

/* Returns NULL, the error that was sent, or what is wrong with the message.
 * The report's text points into `message`. */
ls_error ls_wire_read(struct ls_bytes message, struct ls_arena *arena, struct ls_report *report);

struct ls_wire_excuses {
    struct ls_baseline_outcome outcome;
    LS_VECTOR(struct ls_amount) totals; /* What is left: LS_TOTAL_COUNT for each stack. */
};

void ls_wire_write_excuses(struct ls_output *out, const struct ls_wire_excuses *excuses);
ls_error ls_wire_read_excuses(struct ls_bytes message, struct ls_arena *arena,
                              struct ls_wire_excuses *excuses);

/* The format of an earlier runtime, which a server goes on running after an upgrade. NULL stands
 * for the present one. */
struct ls_wire_dialect {
    const char *tag;
    /* Whether it has that member of the records in `list`, which is "" for the report itself. */
    bool (*has)(const char *list, const char *member);
};

void ls_wire_write_dialect(struct ls_output *out, const struct ls_wire_dialect *dialect,
                           const struct ls_report *report, ls_error error);
ls_error ls_wire_read_dialect(struct ls_bytes message, const struct ls_wire_dialect *dialect,
                              struct ls_arena *arena, struct ls_report *report);

#endif
