/* Memory that the program can allocate without passing the hooks. While any of it may be in use, a
 * check is incomplete: its leaks would be missed, and so would the pointers in it. */
#ifndef LS_RUNTIME_HOOKS_LINUX_BINDING_OTHER_HEAPS_H
#define LS_RUNTIME_HOOKS_LINUX_BINDING_OTHER_HEAPS_H

#include "scanner/base/common.h"

/* Where the hooks forward to another allocator, keeps count of who still uses glibc's. */
void ls_watch_glibc_heap(void);
bool ls_glibc_heap_is_in_use(void);

/* For the start. */
void ls_watch_other_heaps(void);

/* If the program's own malloc comes first, notes whether it ever calls the hook. */
void ls_watch_first_malloc(void);

#endif
