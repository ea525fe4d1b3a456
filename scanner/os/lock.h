/* Locks for sections of a few instructions. docs/dev/internals.md has the order and the fork rules.
 */
#ifndef LS_OS_LOCK_H
#define LS_OS_LOCK_H

#include <stdatomic.h>

#include "scanner/base/common.h"

/* The lock is this bit of a word. The other bits are the owner's to use. */
enum { LS_LOCKED = 1 };

/* Spins, then yields, then sleeps, so that a holder that lost its core can finish. */
void ls_lock_contended(_Atomic uint64_t *word);

LS_INLINE void ls_lock(_Atomic uint64_t *word)
{
    if (LS_UNLIKELY(atomic_fetch_or_explicit(word, LS_LOCKED, memory_order_acquire) & LS_LOCKED))
        ls_lock_contended(word);
}

/* For a lock that a check made. Its task is another process, but has inherited nothing there. */
void ls_lock_in_check(_Atomic uint64_t *word);

LS_INLINE void ls_unlock_with(_Atomic uint64_t *word, uint64_t value)
{
    atomic_store_explicit(word, value & ~(uint64_t)LS_LOCKED, memory_order_release);
}

LS_INLINE void ls_unlock(_Atomic uint64_t *word)
{
    ls_unlock_with(word, atomic_load_explicit(word, memory_order_relaxed));
}

/* Says that the locks belong to the calling process. A child made without the fork handlers never
 * says so, which tells it that a lock held for long was held by a thread that it does not have. */
void ls_locks_adopt(void);
bool ls_locks_are_inherited(void);

#endif
