/* The objects of pools, by pool and address. They may nest and lie at any byte, which the table of
 * blocks does not allow. Pools are spread over shards, each with a lock and a hash table. */
#ifndef LS_RUNTIME_RESOURCES_OBJECTS_H
#define LS_RUNTIME_RESOURCES_OBJECTS_H

#include "runtime/threads/thread.h"

/* A pool has a record too, with the address 0, which heads the ring of its objects. */
struct ls_pool_object {
    uintptr_t address, pool;
    size_t size;
    uint32_t stack, carrier;
    uint8_t flags, generation;
    struct ls_pool_object *next_in_bucket, *previous, *next;
};

struct ls_object_shard;

/* Locks a pool's shard. The thread is in the records, and holds no other lock. */
struct ls_object_shard *ls_objects_open(struct ls_thread *thread, uintptr_t pool);
void ls_objects_close(struct ls_thread *thread, struct ls_object_shard *shard);

struct ls_pool_object *ls_objects_find(const struct ls_object_shard *shard, uintptr_t pool,
                                       uintptr_t address);

/* Adds a copy of a record that is not there, and its pool's if need be. NULL without memory. */
struct ls_pool_object *ls_objects_add(struct ls_object_shard *shard, struct ls_pool_object object);

/* A pool's own record may be removed only when it has no objects. */
void ls_objects_remove(struct ls_object_shard *shard, struct ls_pool_object *object);

/* Flags the object at `pointer` or, with `anywhere`, around it. Returns whether there was one. */
bool ls_objects_flag(struct ls_thread *thread, uintptr_t pointer, bool anywhere, uint8_t flag);

typedef LS_VECTOR(const struct ls_pool_object *) ls_pool_objects;

/* Other threads are stopped. It fails if one of them was changing a shard. */
ls_error ls_objects_list(ls_pool_objects *objects, struct ls_arena *arena);

#endif
