/* A carrier is the heap block or mapping that a pool's objects are carved from. Its record has a
 * serial number, which its objects keep too, so that they end with it and free() need not know. */
#ifndef LS_RUNTIME_RESOURCES_CARRIERS_H
#define LS_RUNTIME_RESOURCES_CARRIERS_H

#include "runtime/resources/ranges.h"

/* The serial of any other memory: variables, stacks, and what was mapped behind our back. */
enum { LS_NO_CARRIER = 0 };

/* A record's flag. Where blocks go unrecorded, it covers a stretch of whatever memory that is. */
enum { LS_CARRIER_IS_STRETCH = 128 };

/* Whether the record stands for exactly one block or mapping. */
LS_INLINE bool ls_carrier_is_whole(const struct ls_range_record *carrier)
{
    return carrier->serial != LS_NO_CARRIER && !(carrier->flags & LS_CARRIER_IS_STRETCH);
}

/* Gives the serial for a new object, or LS_NONE if it lies in no known memory. The thread is in the
 * records, and holds no lock. */
uint32_t ls_carve(struct ls_thread *thread, uintptr_t pool, struct ls_range object);

/* Whether the record's block or mapping still exists. Other threads are stopped. */
bool ls_carrier_lives(const struct ls_range_record *carrier);

#endif
