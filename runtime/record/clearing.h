/* A recycled block arrives with old pointers in it, which would hide leaks. */
#ifndef LS_RUNTIME_RECORD_CLEARING_H
#define LS_RUNTIME_RECORD_CLEARING_H

#include <string.h>

#include "hook_support.h"
#include "scanner/table/table.h"

/* No longer than a cell of the table, which notes the pages of such blocks itself. */
enum { LS_CLEAR_AT_ONCE = 512, LS_CLEAR_INLINE = 80 };

enum { LS_CHEAP_TO_CLEAR = 1032, LS_MOST_SLACK = 32 };

void ls_clear_long_block(void *block, size_t from, size_t usable, bool is_zero);

/* The program has made these pages fault or block, and may free them as they are. */
void ls_avoid_touching(struct ls_range pages);

/* Zeroes whole pages without touching those that are absent. Gives false if it cannot. */
bool ls_replace_with_zero_pages(struct ls_range pages);

/* Most blocks are this short, and at least 16 bytes. Five stores that overlap clear them without a
 * branch on their length. */
LS_INLINE void ls_clear_short(char *start, size_t size)
{
    const size_t store = 16;
    size_t last = size - store;
    memset(start, 0, store);
    memset(start + last / 4, 0, store);
    memset(start + last / 2, 0, store);
    memset(start + last - last / 4, 0, store);
    memset(start + last, 0, store);
}

/* The allocator has written to the pages at a block's ends, but the next may be a guard. */
LS_INLINE void ls_clear_on_one_page(char *start, size_t size)
{
    if ((uintptr_t)start % LS_TABLE_PAGE + size <= LS_TABLE_PAGE)
        ls_clear_short(start, size);
}

/* For a block without a record. Of a long one it clears the start, which has the allocator's links,
 * and the end, which the program may not know of. */
LS_INLINE void ls_clear_cheaply(char *block)
{
    size_t usable = ls_quick_usable_size(block);
    if (LS_LIKELY(usable && usable <= LS_CLEAR_INLINE)) {
        ls_clear_short(block, usable);
    } else if (usable <= LS_CHEAP_TO_CLEAR) {
        memset(block, 0, usable);
    } else if (!ls_has_own_mapping(block)) {
        ls_clear_on_one_page(block, LS_CLEAR_INLINE);
        ls_clear_on_one_page(block + usable - LS_MOST_SLACK, LS_MOST_SLACK);
    }
}

/* Zeroes a block from `from` on, unless `is_zero`. Pages fresh from the kernel stay untouched. */
LS_INLINE void ls_clear_block(void *block, size_t from, size_t usable, bool is_zero)
{
    if (LS_LIKELY(usable >= 16 && usable <= LS_CLEAR_INLINE && !from))
        ls_clear_short(block, usable);
    else if (LS_UNLIKELY(usable > LS_CLEAR_AT_ONCE))
        ls_clear_long_block(block, from, usable, is_zero);
    else if (!is_zero)
        memset((char *)block + from, 0, usable - from);
}

#endif
