/* What the program has that is known by a range of addresses, and the lock on all of it. */
#ifndef LS_RUNTIME_RESOURCES_RANGES_H
#define LS_RUNTIME_RESOURCES_RANGES_H

#include "runtime/record/record.h"
#include "runtime/resources/range_map.h"
#include "scanner/roots/subject.h"

/* A record's flags are those of a block, or this. */
enum { LS_AT_CHOSEN_ADDRESS = 128 };

struct ls_known_ranges {
    _Atomic uint64_t lock;
    struct ls_range_map mappings; /* Those that the program made itself. */
    struct ls_range_map threads;  /* The first byte of what a thread's handle points to. */
    struct ls_range_map carriers; /* See carriers.h. */
};

extern struct ls_known_ranges ls_known_ranges __attribute__((visibility("hidden")));

/* Goes on from ls_enter() into the records. Gives false, and has left, if the call is not to be
 * recorded or comes from a signal handler that interrupted them. */
bool ls_call_enters_records(struct ls_call call);

/* For a thread in the records, which holds no other lock. */
void ls_hold(struct ls_thread *thread, _Atomic uint64_t *lock);
void ls_let_go(struct ls_thread *thread);

/* These finish a call from ls_enter(), whose thread may be NULL. The first reads the hook's frame:
 * see LS_KEEP_FRAME(). */
void ls_leave_with_range(struct ls_call call, struct ls_hook_frame frame, struct ls_range_map *map,
                         struct ls_range range);
void ls_leave_unmapping(struct ls_call call, struct ls_range range);

/* Tells a subject who mapped its memory and who started its threads. Other threads are stopped. */
void ls_list_causes(struct ls_subject *subject, struct ls_arena *arena);

#endif
