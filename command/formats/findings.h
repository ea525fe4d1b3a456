/* The formats that hand a report's findings to scripts, code scanners and later runs.
 * docs/command.md describes them. */
#ifndef LS_COMMAND_FORMATS_FINDINGS_H
#define LS_COMMAND_FORMATS_FINDINGS_H

#include "command/analysis/request.h"
#include "scanner/text/json_writer.h"

ls_writer_fn ls_write_json;
ls_writer_fn ls_write_sarif;
ls_writer_fn ls_write_junit;
ls_writer_fn ls_write_suppressions;

/* Parts of the json format. Each adds members to an object that is open. */
void ls_write_json_stack(struct ls_json *json, const struct ls_report *report,
                         const struct ls_stack *stack);
void ls_write_json_resident_figures(struct ls_json *json, const struct ls_resident_row *row);
void ls_write_json_resident_row(struct ls_json *json, const struct ls_report *report,
                                const struct ls_resident_row *row);

#endif
