/* jemalloc's arena.N.reset and arena.N.destroy, and mimalloc's mi_heap_destroy, free all the blocks
 * of an arena or heap. The records go first, as for any free. */

#include "runtime/hooks/linux/allocators/allocators.h"
#include "runtime/record/adoption.h"
#include "scanner/table/listing.h"

/* "arena.N.reset" as numbers. No page of jemalloc's is smaller than this one, or in two arenas. */
enum { NAME_PARTS = 3, ARENA_PART = 1, SMALLEST_PAGE = 4096 };

struct mi_area {
    void *blocks;
    size_t reserved;
};

typedef bool mi_visitor(const void *heap, const struct mi_area *area, void *block, size_t size,
                        void *context);

static struct {
    int (*mallctl)(const char *name, void *old, size_t *old_size, void *new, size_t new_size);
    int (*mallctlbymib)(const size_t *parts, size_t count, void *old, size_t *old_size, void *new,
                        size_t new_size);
    int (*mallctlnametomib)(const char *name, size_t *parts, size_t *count);
    void (*mi_heap_destroy)(void *heap);
    bool (*mi_heap_visit_blocks)(const void *heap, bool each, mi_visitor *visit, void *context);
} real;

struct sweep {
    struct ls_call call;
    struct ls_hook_frame frame;
    /* For jemalloc. */
    size_t arena, lookup[2];
    uintptr_t page;
    bool page_is_in_arena;
    struct ls_arena memory;
    LS_VECTOR(void *) dropped;
};

static bool to_numbers(const char *name, size_t *parts, size_t count)
{
    size_t found = count;
    return real.mallctlnametomib && !real.mallctlnametomib(name, parts, &found) && found == count;
}

static void drop_if_in_arena(void *context, uintptr_t address)
{
    struct sweep *sweep = context;
    void *block = (void *)address;
    if (address / SMALLEST_PAGE != sweep->page) {
        unsigned arena;
        size_t size = sizeof arena;
        sweep->page = address / SMALLEST_PAGE;
        sweep->page_is_in_arena = !real.mallctlbymib(sweep->lookup, LS_COUNT_OF(sweep->lookup),
                                                     &arena, &size, &block, sizeof block) &&
                                  arena == sweep->arena;
    }
    if (sweep->page_is_in_arena) {
        LS_PUSH(&sweep->memory, &sweep->dropped, block);
        ls_drop_block(sweep->call, sweep->frame, block);
    }
}

static int empty_arena(struct sweep *sweep, const size_t *parts)
{
    sweep->arena = parts[ARENA_PART];
    if (to_numbers("arenas.lookup", sweep->lookup, LS_COUNT_OF(sweep->lookup)))
        ls_table_each_start(&ls_runtime.table, (struct ls_range){0, UINTPTR_MAX}, drop_if_in_arena,
                            sweep);
    else
        ls_lose_record("an arena was emptied, and this jemalloc does not say which blocks it had");
    int error = real.mallctlbymib(parts, NAME_PARTS, NULL, NULL, NULL, 0);
    if (error && sweep->memory.failed)
        ls_lose_record(LS_LOST_TO_MEMORY);
    /* The blocks live on. Their stacks are gone, but they still keep what they point to. */
    for (size_t i = 0; error && i < sweep->dropped.count; i++) {
        void *block = sweep->dropped.items[i];
        ls_adopt_block(sweep->call, sweep->frame, block, ls_usable_size(LS_HOOK_MALLOC, block, 0),
                       true);
    }
    ls_arena_release(&sweep->memory);
    return error;
}

static bool empties_arena(const size_t *parts, size_t count)
{
    static const char *const names[] = {"arena.0.reset", "arena.0.destroy"};
    size_t known[NAME_PARTS];
    for (size_t i = 0; count == NAME_PARTS && i < LS_COUNT_OF(names); i++)
        if (to_numbers(names[i], known, NAME_PARTS) && known[0] == parts[0] && known[2] == parts[2])
            return true;
    return false;
}

/* Such a request has neither an old value nor a new one, which sets it apart from nearly all. */
#define EMPTY_ARENA_IF(condition, parts)                                                    \
    if (!old && !old_size && !new && !new_size && (condition)) {                            \
        struct sweep sweep = {.call = LS_ENTER(LS_HOOK_DALLOCX), .frame = LS_HOOK_FRAME()}; \
        if (sweep.call.thread) {                                                            \
            int error = empty_arena(&sweep, parts);                                         \
            ls_leave(sweep.call);                                                           \
            return error;                                                                   \
        }                                                                                   \
    }

static int hook_mallctl(const char *name, void *old, size_t *old_size, void *new, size_t new_size)
{
    size_t parts[NAME_PARTS];
    EMPTY_ARENA_IF(to_numbers(name, parts, NAME_PARTS) && empties_arena(parts, NAME_PARTS), parts)
    return real.mallctl(name, old, old_size, new, new_size);
}

static int hook_mallctlbymib(const size_t *parts, size_t count, void *old, size_t *old_size,
                             void *new, size_t new_size)
{
    EMPTY_ARENA_IF(empties_arena(parts, count), parts)
    return real.mallctlbymib(parts, count, old, old_size, new, new_size);
}

static void drop(void *context, uintptr_t address)
{
    const struct sweep *sweep = context;
    ls_drop_block(sweep->call, sweep->frame, (void *)address);
}

static bool drop_area(const void *heap, const struct mi_area *area, void *block, size_t size,
                      void *context)
{
    (void)heap;
    (void)block;
    (void)size;
    uintptr_t start = (uintptr_t)area->blocks;
    ls_table_each_start(&ls_runtime.table, (struct ls_range){start, start + area->reserved}, drop,
                        context);
    return true;
}

static void hook_mi_heap_destroy(void *heap)
{
    struct sweep sweep = {.call = LS_ENTER(LS_HOOK_FREE), .frame = LS_HOOK_FRAME()};
    if (sweep.call.thread && heap)
        real.mi_heap_visit_blocks(heap, false, drop_area, &sweep);
    real.mi_heap_destroy(heap);
    if (sweep.call.thread)
        ls_leave(sweep.call);
}

void ls_hook_bulk_frees(void)
{
    real.mallctlnametomib = ls_find_hidden("mallctlnametomib");
    real.mi_heap_visit_blocks = ls_find_hidden("mi_heap_visit_blocks");
    ls_take_over("mallctlbymib", hook_mallctlbymib, &real.mallctlbymib);
    if (real.mallctlbymib)
        ls_take_over("mallctl", hook_mallctl, &real.mallctl);
    if (real.mi_heap_visit_blocks)
        ls_take_over("mi_heap_destroy", hook_mi_heap_destroy, &real.mi_heap_destroy);
}
