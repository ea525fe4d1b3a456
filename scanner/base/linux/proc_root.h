/* A process that enters a chroot loses sight of /proc, without which it cannot be checked. So a
 * descriptor for it can be kept, by which paths below /proc are then opened. */
#ifndef LS_BASE_LINUX_PROC_ROOT_H
#define LS_BASE_LINUX_PROC_ROOT_H

#include "scanner/base/common.h"

/* The service thread has a table of descriptors to itself. */
enum ls_descriptor_table { LS_PROGRAMS_TABLE, LS_SERVICE_TABLE, LS_DESCRIPTOR_TABLES };

void ls_keep_proc(enum ls_descriptor_table table, int fd);

/* A descriptor that was kept and still is /proc for the calling thread, or -1. */
int ls_kept_proc(void);

/* Opens `path` through that, if it lies below /proc. Gives -ENOENT otherwise. */
int ls_open_in_kept_proc(const char *path, int flags);

#endif
