#include "scanner/base/space.h"

#include "scanner/base/sort.h"

void ls_space_add(struct ls_space *space, struct ls_arena *arena, struct ls_range range,
                  const void *bytes)
{
    struct ls_piece piece = {range, (uintptr_t)bytes - range.start};
    struct ls_piece *pieces = space->pieces.items;
    size_t last = space->pieces.count - 1;
    if (range.start >= range.end)
        return;
    if (space->pieces.count && pieces[last].range.end == range.start &&
        pieces[last].shift == piece.shift)
        pieces[last].range.end = range.end;
    else
        LS_PUSH(arena, &space->pieces, piece);
}

struct remainder {
    struct ls_space *result;
    struct ls_arena *arena;
    const struct ls_piece *piece;
};

static void add_remainder(void *context, struct ls_range range)
{
    const struct remainder *rest = context;
    ls_space_add(rest->result, rest->arena, range, ls_piece_at(rest->piece, range.start));
}

void ls_space_without(struct ls_space *result, struct ls_arena *arena, const struct ls_space *space,
                      const ls_ranges *holes)
{
    LS_FOR_EACH (piece, &space->pieces)
        ls_ranges_outside(holes, piece->range, add_remainder,
                          &(struct remainder){result, arena, piece});
}

const struct ls_piece *ls_space_piece(const struct ls_space *space, struct ls_range range)
{
    size_t before = LS_COUNT_UP_TO(&space->pieces, range.start);
    const struct ls_piece *piece = before ? &space->pieces.items[before - 1] : NULL;
    return piece && range.start <= range.end && range.end <= piece->range.end ? piece : NULL;
}

const void *ls_space_at(const struct ls_space *space, uintptr_t address, size_t size)
{
    const struct ls_piece *piece =
        ls_space_piece(space, (struct ls_range){address, address + size});
    return piece ? ls_piece_at(piece, address) : NULL;
}

uintptr_t ls_space_word(const struct ls_space *space, uintptr_t address)
{
    const uintptr_t *word =
        address % sizeof *word ? NULL : ls_space_at(space, address, sizeof *word);
    return word ? *word : 0;
}

void ls_space_inside(const struct ls_space *space, struct ls_range range, ls_range_fn *visit,
                     void *context)
{
    size_t before = LS_COUNT_UP_TO(&space->pieces, range.start);
    for (size_t at = before ? before - 1 : 0;
         at < space->pieces.count && space->pieces.items[at].range.start < range.end; at++) {
        struct ls_range piece = space->pieces.items[at].range;
        struct ls_range part = {ls_max(piece.start, range.start), ls_min(piece.end, range.end)};
        if (part.start < part.end)
            visit(context, part);
    }
}
