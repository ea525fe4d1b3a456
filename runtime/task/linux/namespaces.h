/* Process namespaces. */
#ifndef LS_RUNTIME_TASK_LINUX_NAMESPACES_H
#define LS_RUNTIME_TASK_LINUX_NAMESPACES_H

#include "scanner/base/common.h"

/* The first child after unshare(CLONE_NEWPID) is that namespace's init, which would end with it. */
bool ls_child_would_be_init(void);

#endif
