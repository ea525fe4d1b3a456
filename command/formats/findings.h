/* The formats that hand a report's findings to scripts, code scanners and later runs.
 * docs/command.md describes them. */
#ifndef LS_COMMAND_FORMATS_FINDINGS_H
#define LS_COMMAND_FORMATS_FINDINGS_H

#include "command/analysis/request.h"

ls_writer_fn ls_write_json;
ls_writer_fn ls_write_sarif;
ls_writer_fn ls_write_suppressions;

#endif
