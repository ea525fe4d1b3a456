/* Finds the allocator's variables among the C library's, and its arenas. */
#include "scanner/libc/glibc/walk/walker.h"

enum { SMALL_CACHE_BINS = 64, LARGEST_CACHED_AT_MOST = 8 << 20 };

static const char unknown_layout[] =
    "the C library's allocator is damaged, or of a version that leakscan does not know";

static ls_error read_arenas(struct ls_walker *walker, struct ls_range first)
{
    size_t size = first.end - first.start;
    size_t head = (size - sizeof(struct ls_glibc_arena_tail)) / sizeof(uintptr_t);
    if (head != LS_GLIBC_HEAD_WITH_FAST_BINS && head != LS_GLIBC_HEAD_WITHOUT_FAST_BINS)
        return unknown_layout;
    walker->head_words = head;
    walker->walk->variables = first;
    uintptr_t at = first.start;
    do {
        const uintptr_t *words = ls_space_at(walker->walk->space, at, size);
        if (!words)
            return ls_walker_damage(walker, "an arena is missing", at);
        const struct ls_glibc_arena_tail *tail = (const void *)(words + head);
        uint32_t flags = (uint32_t)(words[0] >> 32);
        LS_PUSH(walker->arena, &walker->arenas,
                (struct ls_glibc_arena){at, words[head - 2], tail->size,
                                        !(flags & LS_GLIBC_IS_NOT_CONTIGUOUS)});
        at = tail->next;
    } while (at != first.start);
    return NULL;
}

/* The number of bins follows from the largest size, give or take the rounding of a version. */
static bool cache_limits_agree(const struct ls_glibc_parameters *found)
{
    size_t bins = ls_min(found->largest_cached / LS_CHUNK_ALIGNMENT, SMALL_CACHE_BINS);
    return found->largest_cached <= LARGEST_CACHED_AT_MOST && found->cache_depth <= UINT16_MAX &&
           found->cache_bins && found->cache_bins <= SMALL_CACHE_BINS &&
           found->cache_bins + 2 >= bins && found->cache_bins <= bins + 1;
}

static bool are_parameters(const struct ls_walker *walker, const struct ls_glibc_parameters *found)
{
    const struct ls_glibc_arena *first = walker->arenas.count ? walker->arenas.items : NULL;
    if (!cache_limits_agree(found) || found->mapped_bytes % walker->walk->page_size ||
        found->most_mapped_bytes % walker->walk->page_size ||
        found->mapped_bytes > found->most_mapped_bytes)
        return false;
    if (!first || !first->size)
        return !found->break_start && found->cache_bins == SMALL_CACHE_BINS;
    return ls_walker_header(walker, ls_align_up(found->break_start, LS_CHUNK_ALIGNMENT)) &&
           (!first->is_contiguous || first->top - found->break_start < first->size);
}

static bool find_parameters(struct ls_walker *walker, struct ls_range data)
{
    const struct ls_piece *piece = ls_space_piece(walker->walk->space, data);
    for (uintptr_t at = data.start; piece && data.end - at >= sizeof walker->parameters;
         at += sizeof at) {
        if (are_parameters(walker, ls_piece_at(piece, at))) {
            walker->parameters = *(const struct ls_glibc_parameters *)ls_piece_at(piece, at);
            return true;
        }
    }
    return false;
}

/* Before the first call it is zero but for its link to itself and its count of one thread. */
static bool has_unused_arena(const struct ls_space *space, struct ls_range data)
{
    const struct ls_piece *piece = ls_space_piece(space, data);
    const size_t word = sizeof(uintptr_t);
    for (uintptr_t at = data.start; piece && data.end - at >= sizeof(struct ls_glibc_arena_tail);
         at += word) {
        const struct ls_glibc_arena_tail *tail = ls_piece_at(piece, at);
        if ((tail->next == at - LS_GLIBC_HEAD_WITH_FAST_BINS * word ||
             tail->next == at - LS_GLIBC_HEAD_WITHOUT_FAST_BINS * word) &&
            tail->threads == 1 && !tail->size && !tail->bins[0][0])
            return true;
    }
    return false;
}

ls_error ls_walker_find_arenas(struct ls_walker *walker)
{
    const struct ls_heap_walk *walk = walker->walk;
    LS_FOR_EACH (mapping, walk->mappings) {
        struct ls_range data = ls_glibc_variables(mapping, walk->libc);
        struct ls_range first = ls_glibc_main_arena(data, walk->space);
        if (!first.end && !has_unused_arena(walk->space, data))
            continue;
        ls_error error = first.end ? read_arenas(walker, first) : NULL;
        if (error)
            return error;
        return find_parameters(walker, data) ? NULL : unknown_layout;
    }
    return unknown_layout;
}
