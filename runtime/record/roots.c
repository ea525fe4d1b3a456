#include "runtime/record/roots.h"

#include "runtime/host/runtime.h"

static struct ls_arena arena;
static LS_VECTOR(struct ls_range) regions;
static _Atomic uint64_t lock;

void ls_roots_add(struct ls_range range)
{
    ls_lock(&lock);
    if (!LS_PUSH(&arena, &regions, range))
        ls_lose_record(LS_LOST_TO_MEMORY);
    ls_unlock(&lock);
}

bool ls_roots_remove(struct ls_range range)
{
    ls_lock(&lock);
    size_t at = regions.count;
    while (at &&
           (regions.items[at - 1].start != range.start || regions.items[at - 1].end != range.end))
        at--;
    if (at) {
        regions.items[at - 1] = regions.items[regions.count - 1];
        atomic_thread_fence(memory_order_release);
        regions.count--;
    }
    ls_unlock(&lock);
    return at;
}

void ls_roots_list(ls_ranges *list, struct ls_arena *list_arena)
{
    LS_FOR_EACH (region, &regions)
        ls_ranges_add(list, list_arena, *region);
    ls_ranges_sort(list);
}

void ls_roots_after_fork(void)
{
    lock = 0;
}
