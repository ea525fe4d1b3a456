/* Disjoint ranges of addresses with a record each, in a skip list. One thread changes it at a time.
 * Every store leaves it readable: a check or a fork may catch the writer anywhere. */
#ifndef LS_RUNTIME_RESOURCES_RANGE_MAP_H
#define LS_RUNTIME_RESOURCES_RANGE_MAP_H

#include "scanner/base/common.h"

enum { LS_RANGE_MAP_LEVELS = 9 };

struct ls_range_record {
    struct ls_range range;
    uint32_t stack;
    uint32_t serial;
    uint8_t flags, generation;
    bool is_split; /* It has had a hole cut in it, or another record put over a part. */
    /* Of a carrier: the stretch that one pool has carved its objects from. */
    struct ls_range used;
    uintptr_t user;
};

/* Nodes are reused, but never given back. A vacant one has an empty range. */
struct ls_range_node {
    struct ls_range_record record;
    struct ls_range_node *next[LS_RANGE_MAP_LEVELS];
};

/* Zeroed, it is empty. */
struct ls_range_map {
    struct ls_range_node head, *vacant;
};

/* Replaces what the map has in the record's range. Gives NULL when memory runs out. */
struct ls_range_record *ls_range_map_put(struct ls_range_map *map, struct ls_range_record record);

void ls_range_map_erase(struct ls_range_map *map, struct ls_range range);

/* The record around `address`, or NULL. */
struct ls_range_record *ls_range_map_find(struct ls_range_map *map, uintptr_t address);

/* Where the first record after the one around `address`, or after that gap, starts. */
uintptr_t ls_range_map_next_start(struct ls_range_map *map, uintptr_t address);

/* Declares `node` as each in turn, in address order. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `node` is a name being declared. */
#define LS_FOR_EACH_NODE(node, map) \
    for (const struct ls_range_node *node = (map)->head.next[0]; node; node = node->next[0])
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
