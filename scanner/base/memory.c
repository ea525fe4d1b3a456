#include "scanner/base/memory.h"

#include <stdatomic.h>

#include "scanner/base/system.h"

enum {
    /* Chunks grow geometrically, so this many mappings describe terabytes. */
    MAX_MAPPINGS = 16384,
    FIRST_CHUNK = 1 << 20,
    LARGEST_CHUNK = 256 << 20,
    /* From this size on, rounding up to a large page wastes little. */
    LARGE_PAGE_CHUNK = 16 << 20,
    /* Permanent memory is used from one end, so it wastes one large page at most. */
    LARGE_PAGE_PERMANENT = 4 << 20,
};

static struct {
    _Atomic uintptr_t start, end;
} mappings[MAX_MAPPINGS];
static atomic_size_t slots_used;
static _Atomic int64_t requests_until_failure;

static bool register_mapping(uintptr_t start, size_t size)
{
    for (size_t slot = 0; slot < MAX_MAPPINGS; slot++) {
        uintptr_t vacant = 0;
        if (mappings[slot].start ||
            !atomic_compare_exchange_strong(&mappings[slot].start, &vacant, start))
            continue;
        mappings[slot].end = start + size;
        size_t used = slots_used;
        while (used <= slot && !atomic_compare_exchange_weak(&slots_used, &used, slot + 1))
            continue;
        return true;
    }
    return false;
}

static void *map(size_t size, bool shared)
{
    if (requests_until_failure > 0 && atomic_fetch_sub(&requests_until_failure, 1) == 1)
        return NULL;
    size = ls_align_up(size, ls_page_size());
    void *start = ls_system_map(size, shared);
    if (start && !register_mapping((uintptr_t)start, size)) {
        ls_system_unmap(start, size);
        return NULL;
    }
    if (start && size >= LARGE_PAGE_CHUNK && !shared)
        ls_system_prefer_large_pages(start, size);
    return start;
}

void *ls_memory_map(size_t size)
{
    return map(size, false);
}

void *ls_memory_map_shared(size_t size)
{
    return map(size, true);
}

void ls_memory_unmap(void *start, size_t size)
{
    /* Forget it first: the program may be given these addresses as soon as they are free. */
    for (size_t slot = 0; slot < slots_used; slot++) {
        if (mappings[slot].start == (uintptr_t)start) {
            mappings[slot].end = 0;
            mappings[slot].start = 0;
            break;
        }
    }
    ls_system_unmap(start, ls_align_up(size, ls_page_size()));
}

struct chunk {
    atomic_size_t used;
    size_t size;
};

static struct chunk *_Atomic current;
static atomic_size_t handed_out;

void *ls_memory_permanent(size_t size)
{
    size = ls_align_up(size, LS_CACHE_LINE);
    handed_out += size;
    for (;;) {
        struct chunk *chunk = current;
        if (chunk) {
            size_t offset = atomic_fetch_add(&chunk->used, size);
            if (offset + size <= chunk->size)
                return (char *)chunk + offset;
        }
        size_t needed = size + LS_CACHE_LINE;
        size_t wanted =
            ls_max(chunk ? ls_min(chunk->size * 2, LARGEST_CHUNK) : FIRST_CHUNK, needed);
        struct chunk *fresh = ls_memory_map(wanted);
        if (!fresh) {
            wanted = ls_max(FIRST_CHUNK, needed);
            fresh = ls_memory_map(wanted);
        }
        if (!fresh)
            return NULL;
        if (wanted >= LARGE_PAGE_PERMANENT)
            ls_system_prefer_large_pages(fresh, wanted);
        fresh->size = wanted;
        fresh->used = LS_CACHE_LINE;
        if (!atomic_compare_exchange_strong(&current, &chunk, fresh))
            ls_memory_unmap(fresh, wanted);
    }
}

size_t ls_memory_handed_out(void)
{
    return handed_out;
}

void ls_memory_trim(void)
{
    struct chunk *chunk = current;
    if (!chunk)
        return;
    uintptr_t start = (uintptr_t)chunk;
    uintptr_t end =
        ls_align_up(start + atomic_fetch_add(&chunk->used, chunk->size), ls_page_size());
    for (size_t slot = 0; slot < slots_used; slot++) {
        uintptr_t old_end = mappings[slot].end;
        if (mappings[slot].start == start && end < old_end) {
            mappings[slot].end = end;
            ls_system_unmap((void *)end, old_end - end);
        }
    }
}

bool ls_memory_next_mapping(size_t *cursor, struct ls_range *mapping)
{
    while (*cursor < slots_used) {
        size_t slot = (*cursor)++;
        *mapping = (struct ls_range){mappings[slot].start, mappings[slot].end};
        if (mapping->start && mapping->end > mapping->start)
            return true;
    }
    return false;
}

const struct ls_range *ls_memory_registry(const size_t **count)
{
    *count = (const size_t *)&slots_used;
    return (const struct ls_range *)mappings;
}

bool ls_memory_owns(struct ls_range range)
{
    struct ls_range mapping;
    for (size_t cursor = 0; range.start < range.end && ls_memory_next_mapping(&cursor, &mapping);) {
        if (ls_range_has(mapping, range.start)) {
            range.start = mapping.end;
            cursor = 0;
        }
    }
    return range.start >= range.end;
}

void ls_memory_fail_request(uint64_t nth)
{
    requests_until_failure = (int64_t)nth;
}
