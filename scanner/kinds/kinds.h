/* Says what a block is where no stack says where it came from: its C++ type, or else its size and
 * shape. In a report a kind is a stack whose first frame is no code. No name comes from a block. */
#ifndef LS_KINDS_KINDS_H
#define LS_KINDS_KINDS_H

#include "scanner/kinds/pointees.h"
#include "scanner/mark/leaks.h"
#include "scanner/model/model.h"

enum ls_shape { LS_SHAPE_DATA, LS_SHAPE_TEXT, LS_SHAPE_POINTERS, LS_SHAPE_NODE, LS_SHAPE_TYPE };

struct ls_kind {
    enum ls_shape shape;
    size_t size;      /* Exact for a small block, and else the power of two below. 0 for a type. */
    uint32_t pointee; /* The type, or the first thing in a module that it points to; or LS_NONE. */
    uint32_t stack;   /* In the report, or LS_NONE. */
    uint32_t as_node; /* The kind that differs only by that shape, or LS_NONE. */
};

/* Only so much of a block decides its kind. */
enum { LS_KIND_BYTES = 128 };

struct ls_kinds {
    struct ls_pointees pointees;
    uint32_t first; /* The number of the first kind. Lower ones are left for real stacks. */
    LS_VECTOR(struct ls_kind) list;
    struct ls_map by_key;
    uint32_t plain[LS_SHAPE_NODE][128]; /* Small kinds without a pointee, plus one. */
};

/* The subject needs its memory, mappings, modules and describer, but no blocks yet. */
void ls_kinds_open(struct ls_kinds *kinds, const struct ls_subject *subject, uint32_t first,
                   struct ls_arena *arena);

/* The number of the kind of a block with `usable` bytes. `start` has the first LS_KIND_BYTES of
 * them, or is NULL if they cannot be read. */
uint32_t ls_kind_of(struct ls_kinds *kinds, const void *start, size_t usable);

/* Once `table` has all blocks: those that point to their like become nodes of lists or trees. */
void ls_kinds_find_nodes(struct ls_kinds *kinds, struct ls_table *table,
                         const struct ls_memory_view *memory);

/* The same for `leaks` alone, which get their new kinds too. With NULL, for all blocks. */
void ls_kinds_find_nodes_among(struct ls_kinds *kinds, struct ls_table *table,
                               const struct ls_memory_view *memory, const struct ls_leaks *leaks);

/* All numbers given so far lie below this. */
LS_INLINE uint32_t ls_kinds_limit(const struct ls_kinds *kinds)
{
    return kinds->first + (uint32_t)kinds->list.count;
}

/* For the subject's describer. It does not read the subject's memory. */
uint32_t ls_kind_describe(struct ls_kinds *kinds, uint32_t number, struct ls_report *report);

#endif
