/* A set of pool items that takes no lock and never needs rehashing: the low bits of a hash choose
 * a root, and each further two bits choose a child. A link holds an item's index, or 0. */
#ifndef LS_RUNTIME_STACKS_HASH_TRIE_H
#define LS_RUNTIME_STACKS_HASH_TRIE_H

#include <string.h>

#include "scanner/base/hash.h"
#include "scanner/base/pool.h"

enum { LS_TRIE_ROOT_BITS = 12, LS_TRIE_CHILDREN = 4 };

/* Each item begins with this, followed by its key. */
struct ls_trie_links {
    _Atomic uint32_t children[LS_TRIE_CHILDREN];
};

struct ls_hash_trie {
    struct ls_pool items;
    _Atomic uint32_t roots[1 << LS_TRIE_ROOT_BITS];
};

/* The index of the item with the key of `wanted`, or 0. With `add`, a copy of `wanted` is added
 * if there is none, and 0 means that memory ran out. */
LS_INLINE uint32_t ls_trie_find(struct ls_hash_trie *trie, const void *wanted, size_t key_size,
                                size_t item_size, bool add)
{
    const char *key = (const char *)wanted + sizeof(struct ls_trie_links);
    uint64_t hash = ls_hash_bytes(key, key_size, 0);
    _Atomic uint32_t *link = &trie->roots[hash % LS_COUNT_OF(trie->roots)];
    uint32_t fresh = 0;
    for (hash >>= LS_TRIE_ROOT_BITS;; hash /= LS_TRIE_CHILDREN) {
        uint32_t index = atomic_load_explicit(link, memory_order_acquire);
        if (!index) {
            while (add && !fresh)
                fresh = ls_pool_add(&trie->items, item_size, NULL);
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

#endif
