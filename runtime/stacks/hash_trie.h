/* A set of pool items that takes no lock and never needs rehashing: the low bits of a hash choose
 * a root, and each further two bits choose a child. A link holds an item's index, or 0. */
#ifndef LS_RUNTIME_STACKS_HASH_TRIE_H
#define LS_RUNTIME_STACKS_HASH_TRIE_H

#include <string.h>

#include "scanner/base/hash.h"
#include "scanner/base/pool.h"

enum { LS_TRIE_CHILDREN = 4 };

/* Each item begins with this, followed by its key. */
struct ls_trie_links {
    _Atomic uint32_t children[LS_TRIE_CHILDREN];
};

struct ls_hash_trie {
    _Atomic uint32_t *roots;
    unsigned root_bits;
    struct ls_pool items;
    _Atomic uint32_t spare; /* A list of recycled items, linked by their first child. */
};

/* Initialises a variable at file scope. More roots mean fewer steps, but more pages touched. */
#define LS_HASH_TRIE(bits)                                               \
    {                                                                    \
        .roots = (_Atomic uint32_t[1 << (bits)]){0}, .root_bits = (bits) \
    }

LS_INLINE _Atomic uint32_t *ls_trie_root(const struct ls_hash_trie *trie, uint64_t hash)
{
    return &trie->roots[hash & ((1UL << trie->root_bits) - 1)];
}

/* Fetches the items that look-ups of these hashes will pass, level by level, so that their cache
 * misses overlap. It uses the hashes up. */
LS_INLINE void ls_trie_warm(struct ls_hash_trie *trie, uint64_t *hashes, _Atomic uint32_t **links,
                            size_t count, size_t item_size)
{
    for (size_t i = 0; i < count; i++) {
        links[i] = ls_trie_root(trie, hashes[i]);
        hashes[i] >>= trie->root_bits;
        __builtin_prefetch(links[i]);
    }
    for (size_t open = count; open;) {
        count = open;
        open = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t index = atomic_load_explicit(links[i], memory_order_acquire);
            if (!index)
                continue;
            struct ls_trie_links *item = ls_pool_at(&trie->items, index, item_size);
            __builtin_prefetch(item);
            links[open] = &item->children[hashes[i] % LS_TRIE_CHILDREN];
            hashes[open++] = hashes[i] / LS_TRIE_CHILDREN;
        }
    }
}

/* Room for an item, or LS_NONE. Nothing is recycled meanwhile, so the list's head is enough. */
LS_INLINE uint32_t ls_trie_new_item(struct ls_hash_trie *trie, size_t item_size)
{
    for (uint32_t index = trie->spare; index;) {
        struct ls_trie_links *item = ls_pool_at(&trie->items, index, item_size);
        if (atomic_compare_exchange_weak(&trie->spare, &index, item->children[0]))
            return index;
    }
    uint32_t index = ls_pool_add(&trie->items, item_size, NULL);
    return index ? index : ls_pool_add(&trie->items, item_size, NULL);
}

/* The index of the item with the key of `wanted`, or 0. With `add`, a copy of `wanted` is added
 * if there is none, and 0 means that memory ran out. */
LS_INLINE uint32_t ls_trie_find_hashed(struct ls_hash_trie *trie, uint64_t hash, const void *wanted,
                                       size_t key_size, size_t item_size, bool add)
{
    const char *key = (const char *)wanted + sizeof(struct ls_trie_links);
    _Atomic uint32_t *link = ls_trie_root(trie, hash);
    uint32_t fresh = 0;
    for (hash >>= trie->root_bits;; hash /= LS_TRIE_CHILDREN) {
        uint32_t index = atomic_load_explicit(link, memory_order_acquire);
        if (!index) {
            if (add && !fresh)
                fresh = ls_trie_new_item(trie, item_size);
            if (!add || fresh == LS_NONE)
                return 0;
            memcpy(ls_pool_at(&trie->items, fresh, item_size), wanted, item_size);
            if (atomic_compare_exchange_strong(link, &index, fresh))
                return fresh;
        }
        struct ls_trie_links *item = ls_pool_at(&trie->items, index, item_size);
        if (memcmp(item + 1, key, key_size) == 0)
            return index;
        link = &item->children[hash % LS_TRIE_CHILDREN];
    }
}

LS_INLINE uint32_t ls_trie_find(struct ls_hash_trie *trie, const void *wanted, size_t key_size,
                                size_t item_size, bool add)
{
    uint64_t hash = ls_hash_bytes((const struct ls_trie_links *)wanted + 1, key_size, 0);
    return ls_trie_find_hashed(trie, hash, wanted, key_size, item_size, add);
}

/* To remove items, empty the trie and then put back or recycle each. Nobody else may be using it.
 */
LS_INLINE void ls_trie_empty(struct ls_hash_trie *trie)
{
    trie->spare = 0;
    memset((void *)trie->roots, 0, sizeof *trie->roots << trie->root_bits);
}

LS_INLINE void ls_trie_put_back(struct ls_hash_trie *trie, uint64_t hash, uint32_t index,
                                size_t item_size)
{
    _Atomic uint32_t *link = ls_trie_root(trie, hash);
    for (hash >>= trie->root_bits; *link; hash /= LS_TRIE_CHILDREN) {
        struct ls_trie_links *item = ls_pool_at(&trie->items, *link, item_size);
        link = &item->children[hash % LS_TRIE_CHILDREN];
    }
    memset(ls_pool_at(&trie->items, index, item_size), 0, sizeof(struct ls_trie_links));
    atomic_store_explicit(link, index, memory_order_release);
}

LS_INLINE void ls_trie_recycle(struct ls_hash_trie *trie, uint32_t index, size_t item_size)
{
    struct ls_trie_links *item = memset(ls_pool_at(&trie->items, index, item_size), 0, item_size);
    atomic_store_explicit(&item->children[0], trie->spare, memory_order_relaxed);
    atomic_store_explicit(&trie->spare, index, memory_order_release);
}

#endif
