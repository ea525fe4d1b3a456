/* What the files of this folder share. */
#ifndef LS_OS_DARWIN_MACH_H
#define LS_OS_DARWIN_MACH_H

#include <mach/mach.h>

#include "scanner/base/arena.h"
#include "scanner/os/registers.h"

/* Where the system's libraries are, which the loader tells. */
extern struct ls_range ls_shared_cache;

struct ls_region_info {
    struct ls_range range;
    natural_t depth;
    vm_region_submap_short_info_data_64_t info;
};

/* The first region that ends after `address`. Gives KERN_INVALID_ADDRESS if there is none. */
kern_return_t ls_region_from(uintptr_t address, struct ls_region_info *region);

/* Fills in both kinds of register of a suspended thread. */
kern_return_t ls_read_registers(thread_t port, struct ls_stopped_thread *thread,
                                struct ls_arena *arena);

/* A thread's state of one flavour, in the arena. It is empty if the processor has none. */
struct ls_bytes ls_thread_state(thread_t port, thread_state_flavor_t flavor,
                                mach_msg_type_number_t count, struct ls_arena *arena);

#endif
