/* What leakscan keeps for each thread. Records are reused, never freed. */
#ifndef LS_RUNTIME_THREADS_THREAD_H
#define LS_RUNTIME_THREADS_THREAD_H

#include "runtime/host/runtime.h"
#include "runtime/stacks/memo.h"
#include "scanner/base/ranges.h"

enum ls_phase {
    LS_OUTSIDE,
    LS_IN_ALLOCATOR, /* Inside a hook, but holding nothing of leakscan's. */
    LS_IN_RECORDS,   /* A signal handler that allocates now must leave its work for later. */
};

struct ls_thread {
    volatile uint8_t phase;
    uint8_t block_flags;
    /* The children of a block are in neither its old record nor its new one while this is set. */
    volatile uint32_t resizing;
    struct ls_deferred *_Atomic deferred, *_Atomic spare_deferred;
    uint32_t sample_rate;  /* At which `until_sample` was drawn; 0 if it has not been. */
    uint64_t until_sample; /* In bytes. */
    uintptr_t argument;    /* What the thread was started with, until it frees that. */
    struct ls_memo memo;
    uintptr_t last_allocation, last_frame; /* With profile=1. */
    struct ls_account *account;
    uint32_t events_without_account;
    _Atomic uint64_t *volatile held_lock, *volatile held_account; /* Other than a cell's. */
    struct ls_resizing {
        struct ls_block block;    /* Its old record; the address is 0 if it had none. */
        const uintptr_t *frame;   /* The hook's frame record, */
        uintptr_t return_address; /* and what that holds until the call is over. */
        uint32_t collections;
    } resize; /* Of the outermost call that `resizing` counts. */
    _Atomic uint32_t adding_stacks;
    uint32_t last_stack;
    struct ls_table_writer writer;

    _Atomic uint64_t id; /* 0 if the record is vacant. */
    struct ls_thread *next;
    unsigned disabled;
    bool in_library; /* It is calling one for leakscan, so what that allocates is not recorded. */
    uintptr_t signal_stack;
    struct ls_range stack;
    bool stack_has_guards;
    uintptr_t *scratch; /* Room for the frames and slots of one walk. */
};

/* The calling thread's record, which is made if need be; NULL if there is no memory for it. */
struct ls_thread *ls_thread_claim(void);

/* The head of the list of all records. */
struct ls_thread *ls_first_thread(void);

/* Closing the gate keeps threads from entering hooks, so that soon none is inside one. */
void ls_gate_close(void);
void ls_gate_open(void);
void ls_gate_wait(void);

/* Whether a thread other than `self` is inside a hook. */
bool ls_threads_in_hooks(const struct ls_thread *self);

/* Whether any thread is inside realloc, or has work that a signal handler left. They must be
 * stopped. One that has plainly left realloc by longjmp is recovered. */
bool ls_records_are_behind(void);

/* Drops what a thread held when it left a hook for good, by longjmp or by ending. A block that it
 * was resizing gets its record back. */
void ls_thread_recover(struct ls_thread *thread);

/* Puts the old record back, with `stack` if its own may have been collected meanwhile. */
void ls_undo_resize(struct ls_thread *thread, const struct ls_resizing *resize, uint32_t stack);

void ls_threads_after_fork(void);

#endif
