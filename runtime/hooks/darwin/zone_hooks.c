/* The calls that name a malloc zone. Only libmalloc's own zones are recorded. Any other, such as a
 * CFAllocator, gets its memory from those or from mappings, and both are seen anyway. */
#include <mach/mach.h>

#include "runtime/hooks/darwin/interpose.h"
#include "runtime/record/adoption.h"
#include "scanner/libc/threads.h"

/* To the calls with options, NULL is the default zone. */
static bool is_system_zone(const malloc_zone_t *zone)
{
    return !zone || ls_range_has(ls_darwin.libmalloc, ls_plain_code_address((uintptr_t)zone->size));
}

#define RETURN_NEW(hook, size, real_call) \
    LS_RETURN_NEW_IF(is_system_zone(zone), hook, size, real_call)

LS_INTERPOSE(void *, malloc_zone_malloc, malloc_zone_t *zone, size_t size)
{
    RETURN_NEW(LS_HOOK_MALLOC, size, real_malloc_zone_malloc(zone, size));
}

LS_INTERPOSE_IF_PRESENT(void *, malloc_type_zone_malloc, malloc_zone_t *zone, size_t size,
                        uint64_t type)
{
    RETURN_NEW(LS_HOOK_MALLOC, size, real_malloc_type_zone_malloc(zone, size, type));
}

LS_INTERPOSE(void *, malloc_zone_calloc, malloc_zone_t *zone, size_t count, size_t size)
{
    RETURN_NEW(LS_HOOK_CALLOC, count * size, real_malloc_zone_calloc(zone, count, size));
}

LS_INTERPOSE_IF_PRESENT(void *, malloc_type_zone_calloc, malloc_zone_t *zone, size_t count,
                        size_t size, uint64_t type)
{
    RETURN_NEW(LS_HOOK_CALLOC, count * size, real_malloc_type_zone_calloc(zone, count, size, type));
}

LS_INTERPOSE(void *, malloc_zone_valloc, malloc_zone_t *zone, size_t size)
{
    RETURN_NEW(LS_HOOK_VALLOC, size, real_malloc_zone_valloc(zone, size));
}

LS_INTERPOSE_IF_PRESENT(void *, malloc_type_zone_valloc, malloc_zone_t *zone, size_t size,
                        uint64_t type)
{
    RETURN_NEW(LS_HOOK_VALLOC, size, real_malloc_type_zone_valloc(zone, size, type));
}

LS_INTERPOSE(void *, malloc_zone_memalign, malloc_zone_t *zone, size_t alignment, size_t size)
{
    RETURN_NEW(LS_HOOK_MEMALIGN, size, real_malloc_zone_memalign(zone, alignment, size));
}

LS_INTERPOSE_IF_PRESENT(void *, malloc_type_zone_memalign, malloc_zone_t *zone, size_t alignment,
                        size_t size, uint64_t type)
{
    RETURN_NEW(LS_HOOK_MEMALIGN, size, real_malloc_type_zone_memalign(zone, alignment, size, type));
}

/* Objective-C and Swift get their objects from these. After the size come the options and a type,
 * in an order that differs between them; one that takes a single word ignores the second. */
#define WITH_OPTIONS(name)                                                                    \
    LS_INTERPOSE_IF_PRESENT(void *, name, malloc_zone_t *zone, size_t alignment, size_t size, \
                            uint64_t first, uint64_t second)                                  \
    {                                                                                         \
        RETURN_NEW(LS_HOOK_MALLOC, size, real_##name(zone, alignment, size, first, second));  \
    }

WITH_OPTIONS(malloc_zone_malloc_with_options)
WITH_OPTIONS(malloc_zone_malloc_with_options_np)
WITH_OPTIONS(malloc_type_zone_malloc_with_options)
WITH_OPTIONS(malloc_type_zone_malloc_with_options_np)
WITH_OPTIONS(malloc_type_zone_malloc_with_options_internal)

LS_INTERPOSE(unsigned, malloc_zone_batch_malloc, malloc_zone_t *zone, size_t size, void **blocks,
             unsigned wanted)
{
    struct ls_call call = LS_ENTER_IF(is_system_zone(zone), LS_HOOK_MALLOC);
    unsigned count = real_malloc_zone_batch_malloc(zone, size, blocks, wanted);
    if (!call.thread)
        return count;
    for (unsigned i = 0; i < count; i++)
        ls_adopt_block(call, LS_HOOK_FRAME(), blocks[i], size, false);
    ls_leave(call);
    return count;
}

/* The body of a hook that frees `count` blocks. A zone of any kind may be given one from malloc. */
#define FREE(blocks, count, real_call)                     \
    struct ls_call call = LS_ENTER_IF(true, LS_HOOK_FREE); \
    for (unsigned i = 0; call.thread && i < (count); i++)  \
        ls_drop_block(call, LS_HOOK_FRAME(), (blocks)[i]); \
    (real_call);                                           \
    if (call.thread)                                       \
    ls_leave(call)

LS_INTERPOSE(void, malloc_zone_free, malloc_zone_t *zone, void *block)
{
    FREE(&block, 1, real_malloc_zone_free(zone, block));
}

LS_INTERPOSE_IF_PRESENT(void, malloc_type_zone_free, malloc_zone_t *zone, void *block,
                        uint64_t type)
{
    FREE(&block, 1, real_malloc_type_zone_free(zone, block, type));
}

LS_INTERPOSE(void, malloc_zone_batch_free, malloc_zone_t *zone, void **blocks, unsigned count)
{
    FREE(blocks, count, real_malloc_zone_batch_free(zone, blocks, count));
}

/* realloc keeps a block in its zone, so it serves for all but the odd cases. */
LS_INLINE void *resize_in_zone(struct ls_call call, struct ls_hook_frame frame, malloc_zone_t *zone,
                               void *block, size_t size)
{
    bool recorded = is_system_zone(zone);
    if (recorded && block && size)
        return ls_resize(call, frame, block, size);
    ls_drop_block(call, frame, block);
    void *moved = malloc_zone_realloc(zone, block, size);
    ls_leave_allocated(call, frame, recorded ? moved : NULL, size);
    LS_KEEP_FRAME();
    return moved;
}

LS_INTERPOSE(void *, malloc_zone_realloc, malloc_zone_t *zone, void *block, size_t size)
{
    struct ls_call call = LS_ENTER_IF(true, LS_HOOK_REALLOC);
    return call.thread ? resize_in_zone(call, LS_HOOK_FRAME(), zone, block, size)
                       : real_malloc_zone_realloc(zone, block, size);
}

LS_INTERPOSE_IF_PRESENT(void *, malloc_type_zone_realloc, malloc_zone_t *zone, void *block,
                        size_t size, uint64_t type)
{
    struct ls_call call = LS_ENTER_IF(true, LS_HOOK_REALLOC);
    return call.thread ? resize_in_zone(call, LS_HOOK_FRAME(), zone, block, size)
                       : real_malloc_type_zone_realloc(zone, block, size, type);
}

struct census {
    struct ls_call call;
    struct ls_hook_frame frame;
};

static kern_return_t read_in_place(task_t task, vm_address_t address, vm_size_t size, void **local)
{
    (void)task;
    (void)size;
    *local = (void *)address;
    return KERN_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libmalloc gives the type. */
static void note_blocks(task_t task, void *context, unsigned kind, vm_range_t *blocks,
                        unsigned count)
{
    (void)task;
    (void)kind;
    const struct census *census = context;
    for (unsigned i = 0; i < count; i++) {
        void *block = (void *)blocks[i].address;
        if (census->call.hook == LS_HOOK_FREE)
            ls_drop_block(census->call, census->frame, block);
        else
            ls_adopt_block(census->call, census->frame, block, blocks[i].size, true);
    }
}

/* A zone that cannot list its blocks leaves the records wrong, and no check can be trusted. */
static void note_zone(malloc_zone_t *zone, struct census *census)
{
    if (is_system_zone(zone) &&
        zone->introspect->enumerator(mach_task_self(), census, MALLOC_PTR_IN_USE_RANGE_TYPE,
                                     (vm_address_t)zone, read_in_place, note_blocks))
        ls_darwin.zone_was_not_listed = true;
}

LS_INTERPOSE(void, malloc_destroy_zone, malloc_zone_t *zone)
{
    struct census census = {LS_ENTER_IF(true, LS_HOOK_FREE), LS_HOOK_FRAME()};
    if (census.call.thread)
        note_zone(zone, &census);
    real_malloc_destroy_zone(zone);
    if (census.call.thread)
        ls_leave(census.call);
}

void ls_adopt_zones(void)
{
    vm_address_t *zones = NULL;
    unsigned count = 0;
    struct census census = {LS_ENTER(LS_HOOK_MALLOC), LS_HOOK_FRAME()};
    if (!census.call.thread)
        return;
    ls_darwin.zone_was_not_listed = malloc_get_all_zones(mach_task_self(), NULL, &zones, &count);
    bool locks = ls_threads_are_several();
    for (unsigned i = 0; i < count; i++) {
        malloc_zone_t *zone = (malloc_zone_t *)zones[i];
        if (!is_system_zone(zone))
            continue;
        if (locks)
            zone->introspect->force_lock(zone);
        note_zone(zone, &census);
        if (locks)
            zone->introspect->force_unlock(zone);
    }
    ls_leave(census.call);
}
