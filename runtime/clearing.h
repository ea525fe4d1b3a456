/* A recycled block arrives with old pointers in it, which would hide leaks. */
#ifndef LS_RUNTIME_CLEARING_H
#define LS_RUNTIME_CLEARING_H

#include <string.h>

#include "scanner/base/common.h"

/* No longer than a cell of the table, which notes the pages of such blocks itself. */
enum { LS_CLEAR_AT_ONCE = 512 };

void ls_clear_long_block(void *block, size_t from, size_t usable, bool is_zero);

/* Zeroes a block from `from` on, unless `is_zero`. Pages fresh from the kernel stay untouched. */
LS_INLINE void ls_clear_block(void *block, size_t from, size_t usable, bool is_zero)
{
    if (LS_UNLIKELY(usable > LS_CLEAR_AT_ONCE))
        ls_clear_long_block(block, from, usable, is_zero);
    else if (!is_zero)
        memset((char *)block + from, 0, usable - from);
}

#endif
