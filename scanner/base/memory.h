/* leakscan's own memory. Every mapping is registered, so that a check can keep it out of the
 * roots. Nothing here takes a lock: it is safe in signal handlers and across fork. */
#ifndef LS_BASE_MEMORY_H
#define LS_BASE_MEMORY_H

#include "scanner/base/common.h"

/* Zeroed pages, or NULL. */
void *ls_memory_map(size_t size);
/* The same, but shared with copies of the process. */
void *ls_memory_map_shared(size_t size);
void ls_memory_unmap(void *start, size_t size);

/* Zeroed memory that is never given back, aligned to a cache line, or NULL. */
void *ls_memory_permanent(size_t size);

/* How many bytes ls_memory_permanent() has given. */
size_t ls_memory_handed_out(void);

/* Unmaps what has been set aside for ls_memory_permanent() but not handed out. */
void ls_memory_trim(void);

/* Iterates over the registered mappings. `*cursor` starts at 0. */
bool ls_memory_next_mapping(size_t *cursor, struct ls_range *mapping);

/* For a reader in another process: the registered mappings, and where their number is kept. Some
 * are empty. */
const struct ls_range *ls_memory_registry(const size_t **count);

/* Whether all of `range` lies in registered mappings. */
bool ls_memory_owns(struct ls_range range);

/* Makes the `nth` mapping from now on fail, counting from 1, to test what callers do then. */
void ls_memory_fail_request(uint64_t nth);

#endif
