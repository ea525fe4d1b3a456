/* libdispatch knows a source or a channel only by the complement of its address, which it keeps in
 * a second block that the source points to. Nothing else may lead to a source that is in use. */
#ifndef LS_MARK_OWNERS_H
#define LS_MARK_OWNERS_H

#include "scanner/mark/heap.h"

/* Whether the block points to another that begins with such a way back. */
bool ls_is_complemented_owner(const struct ls_heap *heap, const struct ls_block *block);

#endif
