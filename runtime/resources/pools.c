#include "runtime/resources/pools.h"

#include "runtime/profile/profile.h"
#include "runtime/resources/carriers.h"
#include "runtime/resources/objects.h"

/* The flags of a pool's own record. */
enum { WAS_CREATED = 1, FREES_INNER = 2 };

static struct ls_block block_of(const struct ls_pool_object *object)
{
    return (struct ls_block){object->address, object->size,  object->size,
                             object->stack,   object->flags, object->generation};
}

static struct ls_range range_of(const struct ls_pool_object *object)
{
    return (struct ls_range){object->address, object->address + ls_max(object->size, 1)};
}

static void note_gone(struct ls_pool_call call, const struct ls_pool_object *object)
{
    if (!ls_runtime.profile)
        return;
    struct ls_block block = block_of(object);
    ls_profile_freed(call.thread, &block, call.stack);
}

static enum ls_pool_misuse put(struct ls_pool_call call, struct ls_pool_object object)
{
    struct ls_range range = range_of(&object);
    object.pool = call.pool;
    object.carrier = object.address && range.start < range.end
                         ? ls_carve(call.thread, call.pool, range)
                         : LS_NONE;
    if (object.carrier == LS_NONE)
        return LS_IN_NO_MEMORY;

    struct ls_object_shard *shard = ls_objects_open(call.thread, call.pool);
    struct ls_pool_object *known = ls_objects_find(shard, call.pool, object.address), old = {0};
    if (known) {
        old = *known;
        ls_objects_remove(shard, known);
    }
    ls_objects_add(shard, object);
    ls_objects_close(call.thread, shard);

    if (old.address)
        note_gone(call, &old);
    struct ls_block block = block_of(&object);
    if (ls_runtime.profile)
        ls_profile_allocated(call.thread, &block);
    /* One of an earlier carrier ended when that was freed. */
    return old.address && old.carrier == object.carrier ? LS_GIVEN_TWICE : LS_WELL_USED;
}

enum ls_pool_misuse ls_pool_allocate(struct ls_pool_call call, uintptr_t address, size_t size)
{
    return put(call, (struct ls_pool_object){.address = address,
                                             .size = size,
                                             .stack = call.stack,
                                             .flags = call.thread->block_flags,
                                             .generation = ls_runtime.generation});
}

/* Says which object to take next, of those that follow `head` in its ring; or NULL. */
typedef struct ls_pool_object *chooser(const struct ls_object_shard *shard,
                                       struct ls_pool_object *head, struct ls_range range);

static struct ls_pool_object *at_start(const struct ls_object_shard *shard,
                                       struct ls_pool_object *head, struct ls_range range)
{
    return range.start ? ls_objects_find(shard, head->pool, range.start) : NULL;
}

/* The head moves along its ring, so that a series of calls passes each object once. */
static struct ls_pool_object *next_by(struct ls_pool_object *head, struct ls_range range,
                                      bool inside)
{
    struct ls_pool_object *object = head->next;
    while (object != head &&
           (ls_range_has(range, object->address) && range_of(object).end <= range.end) != inside)
        object = object->next;
    if (object == head)
        return NULL;
    head->previous->next = head->next;
    head->next->previous = head->previous;
    head->previous = object->previous;
    head->next = object;
    object->previous = head->previous->next = head;
    return object;
}

static struct ls_pool_object *any_inside(const struct ls_object_shard *shard,
                                         struct ls_pool_object *head, struct ls_range range)
{
    (void)shard;
    return next_by(head, range, true);
}

static struct ls_pool_object *any_not_inside(const struct ls_object_shard *shard,
                                             struct ls_pool_object *head, struct ls_range range)
{
    (void)shard;
    return next_by(head, range, false);
}

struct taken {
    struct ls_pool_object object;
    bool frees_inner;
};

/* One at a time, because what follows takes other locks. */
static bool take(struct ls_pool_call call, chooser *choose, struct ls_range range,
                 struct taken *taken)
{
    struct ls_object_shard *shard = ls_objects_open(call.thread, call.pool);
    struct ls_pool_object *head = ls_objects_find(shard, call.pool, 0);
    struct ls_pool_object *object = head ? choose(shard, head, range) : NULL;
    if (object) {
        *taken = (struct taken){*object, head->flags & FREES_INNER};
        ls_objects_remove(shard, object);
    }
    if (head && head->next == head && !head->flags)
        ls_objects_remove(shard, head);
    ls_objects_close(call.thread, shard);
    if (object)
        note_gone(call, &taken->object);
    return object;
}

static void free_inner(struct ls_pool_call call, const struct taken *outer)
{
    struct taken inner;
    call.pool = LS_MALLOCLIKE_POOL;
    while (outer->frees_inner && take(call, any_inside, range_of(&outer->object), &inner))
        continue;
}

enum ls_pool_misuse ls_pool_give_back(struct ls_pool_call call, uintptr_t address)
{
    struct taken taken;
    if (!take(call, at_start, (struct ls_range){address, 0}, &taken))
        return LS_NOT_IN_POOL;
    free_inner(call, &taken);
    return LS_WELL_USED;
}

enum ls_pool_misuse ls_pool_change(struct ls_pool_call call, uintptr_t old, uintptr_t address,
                                   size_t size)
{
    struct taken taken;
    if (!take(call, at_start, (struct ls_range){old, 0}, &taken))
        return LS_NOT_IN_POOL;
    taken.object.address = address;
    taken.object.size = size;
    return put(call, taken.object);
}

void ls_pool_trim(struct ls_pool_call call, struct ls_range kept)
{
    for (struct taken taken; take(call, any_not_inside, kept, &taken);) {
        struct ls_range range = range_of(&taken.object);
        range = (struct ls_range){ls_max(range.start, kept.start), ls_min(range.end, kept.end)};
        if (range.start >= range.end) {
            free_inner(call, &taken);
            continue;
        }
        taken.object.address = range.start;
        taken.object.size = range.end - range.start;
        put(call, taken.object);
    }
}

/* Returns the flags that the pool had. */
static uint8_t set_flags(struct ls_pool_call call, uint8_t flags)
{
    struct ls_object_shard *shard = ls_objects_open(call.thread, call.pool);
    struct ls_pool_object *head = ls_objects_add(shard, (struct ls_pool_object){.pool = call.pool});
    uint8_t old = head ? head->flags : 0;
    if (head)
        head->flags = flags;
    if (head && head->next == head && !flags)
        ls_objects_remove(shard, head);
    ls_objects_close(call.thread, shard);
    return old;
}

void ls_pool_rename(struct ls_pool_call call, uintptr_t new_pool)
{
    struct ls_pool_call renamed = {call.thread, call.stack, new_pool};
    if (new_pool == call.pool)
        return;
    set_flags(renamed, set_flags(call, 0));
    /* The carrier may just have been moved by realloc, so the objects are not looked for in it. */
    for (struct taken taken; take(call, any_not_inside, (struct ls_range){0}, &taken);) {
        struct ls_block block = block_of(&taken.object);
        struct ls_object_shard *shard = ls_objects_open(call.thread, new_pool);
        taken.object.pool = new_pool;
        bool is_new =
            !ls_objects_find(shard, new_pool, block.address) && ls_objects_add(shard, taken.object);
        ls_objects_close(call.thread, shard);
        if (is_new && ls_runtime.profile)
            ls_profile_allocated(call.thread, &block);
    }
}

void ls_pool_create(struct ls_pool_call call, bool frees_inner)
{
    set_flags(call, WAS_CREATED | (frees_inner ? FREES_INNER : 0));
}

void ls_pool_destroy(struct ls_pool_call call)
{
    ls_pool_trim(call, (struct ls_range){0});
    set_flags(call, 0);
}

bool ls_pool_exists(struct ls_pool_call call)
{
    struct ls_object_shard *shard = ls_objects_open(call.thread, call.pool);
    bool exists = ls_objects_find(shard, call.pool, 0);
    ls_objects_close(call.thread, shard);
    return exists;
}
