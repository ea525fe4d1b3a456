/* Puts the hooks in the place of the C library's functions in a process that is running. */
#ifndef LS_RUNTIME_HOOKS_LINUX_BINDING_LATE_BINDING_H
#define LS_RUNTIME_HOOKS_LINUX_BINDING_LATE_BINDING_H

#include "scanner/base/common.h"

/* Or takes them out again. Modules that are loaded later follow. A function's address that the
 * program has kept goes on being called. */
bool ls_bind_hooks_late(bool in);

#endif
