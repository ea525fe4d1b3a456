/* The one way to read the memory of a process: which of its addresses have bytes, and where those
 * bytes are here. Inside the process that is the same place; for a core it is a mapped file. */
#ifndef LS_BASE_SPACE_H
#define LS_BASE_SPACE_H

#include "scanner/base/ranges.h"

struct ls_piece {
    struct ls_range range;
    uintptr_t shift; /* Added to an address, it gives a pointer to the bytes. */
};

/* Zeroed, it is empty. Pieces are in address order, and do not overlap. */
struct ls_space {
    LS_VECTOR(struct ls_piece) pieces;
};

/* Appends a range that lies above all earlier ones, with its bytes at `bytes`. */
void ls_space_add(struct ls_space *space, struct ls_arena *arena, struct ls_range range,
                  const void *bytes);

/* Makes `result`, which is empty, all of `space` but for `holes`. */
void ls_space_without(struct ls_space *result, struct ls_arena *arena, const struct ls_space *space,
                      const ls_ranges *holes);

/* The piece that has all of `range`, or NULL. A reader of many words looks its piece up once. */
const struct ls_piece *ls_space_piece(const struct ls_space *space, struct ls_range range);

LS_INLINE const void *ls_piece_at(const struct ls_piece *piece, uintptr_t address)
{
    return (const void *)(address + piece->shift);
}

/* The `size` bytes at `address`, or NULL. */
const void *ls_space_at(const struct ls_space *space, uintptr_t address, size_t size);

/* 0 for a word that is missing or not aligned. */
uintptr_t ls_space_word(const struct ls_space *space, uintptr_t address);

/* Visits the parts of `range` that have bytes, each within one piece. */
void ls_space_inside(const struct ls_space *space, struct ls_range range, ls_range_fn *visit,
                     void *context);

#endif
