/* Writes the snapshot format of docs/snapshot-format.md. */
#ifndef LS_REPORT_FORMATS_SNAPSHOT_H
#define LS_REPORT_FORMATS_SNAPSHOT_H

#include "report/model.h"
#include "scanner/base/output.h"

void ls_write_snapshot(struct ls_output *out, const struct ls_report *report);

#endif
