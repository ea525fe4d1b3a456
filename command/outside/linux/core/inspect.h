#ifndef LS_COMMAND_OUTSIDE_LINUX_CORE_INSPECT_H
#define LS_COMMAND_OUTSIDE_LINUX_CORE_INSPECT_H

#include "command/outside/linux/core/core_file.h"
#include "command/outside/outside.h"

/* ls_inspect_core(), once the file has been read. */
ls_error ls_core_check(const struct ls_core *core, const struct ls_inspection *inspection,
                       struct ls_report *report, struct ls_arena *arena);

#endif
