/* Keeps /proc within reach of a process that may enter a chroot. */
#ifndef LS_RUNTIME_TASK_LINUX_KEEP_PROC_H
#define LS_RUNTIME_TASK_LINUX_KEEP_PROC_H

#include "scanner/base/linux/proc_root.h"

/* Opens it in the calling thread's table of descriptors, unless that has it. */
void ls_open_proc_for_later(enum ls_descriptor_table table);

#endif
