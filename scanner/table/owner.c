/* Threads mostly allocate from memory of their own, so the first writer of a region changes its
 * cells without an atomic instruction, until some other writer needs any region of that one's.
 *
 * The owner stores `held` and then reads `privilege`; the other does the reverse. That would take a
 * fence on both sides. Instead the other waits until the owner answers, or for many times
 * as long as a store can stay unseen. The system call that has the effect of a fence on other
 * threads, membarrier, is one that sandboxes kill. */
#include "scanner/base/system.h"
#include "scanner/table/update.h"

/* The polls take from 0.1 to 1 ms, by the processor, and need no system call. */
enum { SETTLING_POLLS = 1 << 15, PAUSE_US = 50, PAUSES_FOR_GHOST = 1000 };

bool ls_table_end_privilege(struct ls_table_writer *owner, unsigned most_pauses)
{
    uint8_t privilege = LS_OWNS_REGIONS;
    if (!atomic_compare_exchange_strong(&owner->privilege, &privilege, LS_MUST_SHARE) &&
        privilege == LS_SHARES)
        return true;
    for (unsigned poll = 0; poll < SETTLING_POLLS && owner->privilege != LS_SHARES; poll++)
        ls_cpu_relax();
    for (unsigned pauses = 0; owner->privilege != LS_SHARES; pauses++) {
        if (!owner->held || (pauses == PAUSES_FOR_GHOST && ls_locks_are_inherited()))
            owner->privilege = LS_SHARES;
        else if (pauses == most_pauses)
            return false;
        else
            ls_system_sleep_us(PAUSE_US);
    }
    return true;
}

static void answer(struct ls_table_writer *writer)
{
    if (writer->privilege == LS_MUST_SHARE)
        writer->privilege = LS_SHARES;
}

void ls_cell_lock_slowly(struct ls_table_writer *writer, struct ls_region *region,
                         struct ls_cell *cell)
{
    writer->held = NULL;
    answer(writer);
    struct ls_table_writer *owner = NULL;
    if (atomic_compare_exchange_strong(&region->owner, &owner,
                                       writer->privilege ? writer : LS_NO_OWNER))
        owner = region->owner;
    if (owner != LS_NO_OWNER && (owner != writer || !writer->privilege)) {
        ls_table_end_privilege(owner, UINT32_MAX);
        region->owner = LS_NO_OWNER;
    }
    writer->held = cell;
    ls_lock(&cell->state);
}
