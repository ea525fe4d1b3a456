/* What the hooks for an allocator's own calls share. */
#ifndef LS_RUNTIME_HOOKS_LINUX_ALLOCATORS_ALLOCATORS_H
#define LS_RUNTIME_HOOKS_LINUX_ALLOCATORS_ALLOCATORS_H

#include "scanner/base/common.h"

/* If the allocator defines `name`, makes the program's calls of it go to `hook`, and stores the
 * allocator's function in `*real` unless that is NULL. The allocator's own calls stay as they are.
 */
void ls_take_over(const char *name, void *hook, void *real);

/* mimalloc's mi_* and tcmalloc's tc_*. */
void ls_hook_own_names(void);

/* The calls that free many blocks at once. */
void ls_hook_bulk_frees(void);

#endif
