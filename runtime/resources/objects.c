#include "runtime/resources/objects.h"

#include "runtime/resources/ranges.h"
#include "scanner/base/hash.h"
#include "scanner/base/memory.h"

enum { SHARDS = 16, FIRST_BUCKETS = 512 };

#define HALF_CHANGED "a thread was in the middle of a call about a pool"

struct ls_object_shard {
    _Alignas(LS_CACHE_LINE) _Atomic uint64_t lock;
    volatile bool is_open;
    struct ls_pool_object **buckets, *vacant;
    size_t bucket_count, count;
};

static struct ls_object_shard shards[SHARDS];

static struct ls_object_shard *open_shard(struct ls_thread *thread, struct ls_object_shard *shard)
{
    ls_hold(thread, &shard->lock);
    /* A fork or a longjmp took its last holder away, and its links cannot be trusted. */
    if (shard->is_open) {
        ls_lose_record(HALF_CHANGED);
        shard->buckets = NULL;
        shard->vacant = NULL;
        shard->bucket_count = shard->count = 0;
    }
    shard->is_open = true;
    atomic_thread_fence(memory_order_release);
    return shard;
}

struct ls_object_shard *ls_objects_open(struct ls_thread *thread, uintptr_t pool)
{
    return open_shard(thread, &shards[ls_hash_word(pool) % SHARDS]);
}

void ls_objects_close(struct ls_thread *thread, struct ls_object_shard *shard)
{
    atomic_thread_fence(memory_order_release);
    shard->is_open = false;
    ls_let_go(thread);
}

/* An object is filed by its address alone, so that it can be found without its pool. Neighbours get
 * neighbouring buckets, which spares the cache. */
static struct ls_pool_object **bucket_of(const struct ls_object_shard *shard, uintptr_t pool,
                                         uintptr_t address)
{
    uintptr_t key = address ? address : pool;
    return &shard->buckets[(ls_hash_word(key >> 10) + key / 8) & (shard->bucket_count - 1)];
}

struct ls_pool_object *ls_objects_find(const struct ls_object_shard *shard, uintptr_t pool,
                                       uintptr_t address)
{
    struct ls_pool_object *object = shard->count ? *bucket_of(shard, pool, address) : NULL;
    while (object && (object->address != address || object->pool != pool))
        object = object->next_in_bucket;
    return object;
}

static void file(struct ls_object_shard *shard, struct ls_pool_object *object)
{
    struct ls_pool_object **bucket = bucket_of(shard, object->pool, object->address);
    object->next_in_bucket = *bucket;
    *bucket = object;
}

/* Without memory the old buckets serve on, if there are any. */
static void grow(struct ls_object_shard *shard)
{
    struct ls_pool_object **old = shard->buckets;
    size_t old_count = shard->bucket_count, count = ls_max(4 * old_count, FIRST_BUCKETS);
    struct ls_pool_object **buckets = ls_memory_map(count * sizeof(void *));
    if (!buckets)
        return;
    shard->buckets = buckets;
    shard->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct ls_pool_object *object = old[i], *next; object; object = next) {
            next = object->next_in_bucket;
            file(shard, object);
        }
    }
    if (old)
        ls_memory_unmap(old, old_count * sizeof(void *));
}

static struct ls_pool_object *add(struct ls_object_shard *shard, struct ls_pool_object record)
{
    if (shard->count >= shard->bucket_count)
        grow(shard);
    struct ls_pool_object *object = shard->vacant;
    if (object)
        shard->vacant = object->next;
    else if (!shard->buckets || !(object = ls_memory_permanent(sizeof *object)))
        return NULL;
    *object = record;
    object->previous = object->next = object;
    file(shard, object);
    shard->count++;
    return object;
}

struct ls_pool_object *ls_objects_add(struct ls_object_shard *shard, struct ls_pool_object record)
{
    struct ls_pool_object *head = ls_objects_find(shard, record.pool, 0);
    if (!head)
        head = add(shard, (struct ls_pool_object){.pool = record.pool});
    struct ls_pool_object *object = head && record.address ? add(shard, record) : head;
    if (!object)
        ls_lose_record(LS_LOST_TO_MEMORY);
    if (object && object != head) {
        object->previous = head->previous;
        object->next = head;
        head->previous = object->previous->next = object;
    }
    return object;
}

void ls_objects_remove(struct ls_object_shard *shard, struct ls_pool_object *object)
{
    struct ls_pool_object **link = bucket_of(shard, object->pool, object->address);
    while (*link != object)
        link = &(*link)->next_in_bucket;
    *link = object->next_in_bucket;
    object->previous->next = object->next;
    object->next->previous = object->previous;
    object->next = shard->vacant;
    shard->vacant = object;
    shard->count--;
}

static bool flag_in_bucket(struct ls_pool_object *object, uintptr_t pointer, uint8_t flag)
{
    bool found = false;
    for (; object; object = object->next_in_bucket) {
        if (object->address && pointer - object->address < ls_max(object->size, 1)) {
            object->flags |= flag;
            found = true;
        }
    }
    return found;
}

static bool flag_in_shards(struct ls_thread *thread, uintptr_t pointer, bool searches, uint8_t flag)
{
    bool found = false;
    for (struct ls_object_shard *shard = shards; shard < shards + SHARDS; shard++) {
        if (!__atomic_load_n(&shard->count, __ATOMIC_RELAXED))
            continue;
        open_shard(thread, shard);
        if (shard->count)
            found |= flag_in_bucket(*bucket_of(shard, 0, pointer), pointer, flag);
        for (size_t i = 0; searches && i < shard->bucket_count; i++)
            found |= flag_in_bucket(shard->buckets[i], pointer, flag);
        ls_objects_close(thread, shard);
    }
    return found;
}

bool ls_objects_flag(struct ls_thread *thread, uintptr_t pointer, bool anywhere, uint8_t flag)
{
    return flag_in_shards(thread, pointer, false, flag) ||
           (anywhere && flag_in_shards(thread, pointer, true, flag));
}

ls_error ls_objects_list(ls_pool_objects *objects, struct ls_arena *arena)
{
    for (const struct ls_object_shard *shard = shards; shard < shards + SHARDS; shard++) {
        if (shard->is_open)
            return HALF_CHANGED;
        for (size_t i = 0; i < shard->bucket_count; i++)
            for (const struct ls_pool_object *at = shard->buckets[i]; at; at = at->next_in_bucket)
                if (at->address)
                    LS_PUSH(arena, objects, at);
    }
    return NULL;
}
