/* What the calls about pools do. docs/pools.md describes them. */
#ifndef LS_RUNTIME_RESOURCES_POOLS_H
#define LS_RUNTIME_RESOURCES_POOLS_H

#include "runtime/threads/thread.h"

enum ls_pool_misuse { LS_WELL_USED, LS_GIVEN_TWICE, LS_IN_NO_MEMORY, LS_NOT_IN_POOL };

/* The thread is in the records. `stack` is needed to allocate, and for a profile. */
struct ls_pool_call {
    struct ls_thread *thread;
    uint32_t stack;
    uintptr_t pool;
};

/* The pool of blocks that Valgrind's annotations call malloc-like. */
#define LS_MALLOCLIKE_POOL 0

enum ls_pool_misuse ls_pool_allocate(struct ls_pool_call call, uintptr_t address, size_t size);
enum ls_pool_misuse ls_pool_give_back(struct ls_pool_call call, uintptr_t address);

/* Moves and resizes an object, which keeps its stack. */
enum ls_pool_misuse ls_pool_change(struct ls_pool_call call, uintptr_t old, uintptr_t address,
                                   size_t size);

/* Gives back all that lies outside `kept`. */
void ls_pool_trim(struct ls_pool_call call, struct ls_range kept);
void ls_pool_rename(struct ls_pool_call call, uintptr_t new_pool);

/* A pool that is created exists until it is destroyed, and any other while it has objects. With
 * `frees_inner`, giving an object back does the same for the malloc-like blocks in it. */
void ls_pool_create(struct ls_pool_call call, bool frees_inner);
void ls_pool_destroy(struct ls_pool_call call);
bool ls_pool_exists(struct ls_pool_call call);

#endif
