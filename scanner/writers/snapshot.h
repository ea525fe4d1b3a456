/* Writes the snapshot format of docs/snapshot-format.md. */
#ifndef LS_WRITERS_SNAPSHOT_H
#define LS_WRITERS_SNAPSHOT_H

#include "scanner/model/model.h"
#include "scanner/text/json_writer.h"

void ls_write_snapshot(struct ls_output *out, const struct ls_report *report);

/* One top-level member, for JSON documents that have it in the same form. */
void ls_write_snapshot_member(struct ls_json *json, const struct ls_report *report,
                              const char *key);

#endif
