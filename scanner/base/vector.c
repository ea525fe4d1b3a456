#include "scanner/base/vector.h"

#include <string.h>

#include "scanner/base/system.h"

enum { FIRST_CAPACITY = 8, WORTH_DISCARDING = 1 << 20 };

bool ls_vector_grow(struct ls_arena *arena, void *items, size_t *capacity, size_t count,
                    size_t extra, size_t item_size)
{
    size_t wanted = ls_max(ls_max(*capacity * 2, FIRST_CAPACITY), count + extra);
    char *fresh = ls_arena_alloc(arena, wanted, item_size);
    if (!fresh)
        return false;
    char *old;
    memcpy(&old, items, sizeof old);
    size_t bytes = count * item_size;
    if (bytes)
        memcpy(fresh, old, bytes);
    if (bytes >= WORTH_DISCARDING) {
        uintptr_t start = ls_align_up((uintptr_t)old, ls_page_size());
        ls_system_discard((void *)start,
                          ls_align_down((uintptr_t)old + bytes, ls_page_size()) - start);
    }
    memcpy(items, &fresh, sizeof fresh);
    *capacity = wanted;
    return true;
}
