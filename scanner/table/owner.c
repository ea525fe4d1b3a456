/* Threads mostly allocate from memory of their own, so the first writer of a region changes its
 * cells without an atomic instruction, until some other writer needs any region of that one's.
 *
 * The owner stores `held` and then reads `privilege`; the other does the reverse. That would take a
 * fence on both sides. Instead the other waits until the owner answers, or for thousands of times
 * as long as a store can stay unseen. The system call that has the effect of a fence on other
 * threads, membarrier, is one that sandboxes kill. */
#include "scanner/base/system.h"
#include "scanner/table/update.h"

enum { ANSWER_POLLS = 64, SETTLING_NS = 200000, PAUSE_US = 50, PAUSES_FOR_GHOST = 1000 };

bool ls_table_end_privilege(struct ls_table_writer *owner, unsigned most_pauses)
{
    uint8_t privilege = LS_OWNS_REGIONS;
    if (!atomic_compare_exchange_strong(&owner->privilege, &privilege, LS_MUST_SHARE) &&
        privilege == LS_SHARES)
        return true;
    for (unsigned poll = 0; poll < ANSWER_POLLS && owner->privilege != LS_SHARES; poll++)
        ls_cpu_relax();
    uint64_t settled = ls_system_monotonic_ns() + SETTLING_NS;
    for (unsigned pauses = 0; owner->privilege != LS_SHARES; pauses++) {
        if ((ls_system_monotonic_ns() > settled && !owner->held) ||
            (pauses == PAUSES_FOR_GHOST && ls_locks_are_inherited()))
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
