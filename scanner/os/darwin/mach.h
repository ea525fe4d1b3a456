/* What the files of this folder share. */
#ifndef LS_OS_DARWIN_MACH_H
#define LS_OS_DARWIN_MACH_H

#include <mach/mach.h>

#include "runtime/stop/world.h"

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

/* The thread pointer for the address of a thread's keys, which is what the kernel knows. */
uintptr_t ls_thread_pointer_from_keys(uintptr_t keys);

/* False inside ls_task_run() without `may_separate`. */
bool ls_task_may_start_processes(void);

#endif
