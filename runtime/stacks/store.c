#include "runtime/stacks/store.h"

#include "runtime/stacks/hash_trie.h"

enum { PIECE_FRAMES = 11 };

/* In place of the piece outside the outermost one. */
enum { WHOLE = 0 };
#define CUT LS_NONE

struct piece {
    struct ls_trie_links links;
    uint32_t outer;
    uint32_t frames[PIECE_FRAMES]; /* Outermost first, then zeroes. */
};

static_assert(sizeof(struct piece) == LS_CACHE_LINE, "a look-up reads one line a step");

static struct ls_hash_trie pieces;

uint32_t ls_stack_intern(const uint32_t *frames, size_t depth, bool cut)
{
    uint32_t id = cut ? CUT : WHOLE;
    do {
        struct piece wanted = {.outer = id};
        for (size_t i = 0; i < PIECE_FRAMES && depth; i++)
            wanted.frames[i] = frames[--depth];
        id = ls_trie_find(&pieces, &wanted, sizeof wanted - sizeof wanted.links, sizeof wanted,
                          true);
    } while (id && depth);
    return id;
}

size_t ls_stack_frames(uint32_t stack, uint32_t *frames, size_t room, bool *cut)
{
    size_t depth = 0;
    while (stack != WHOLE && stack != CUT) {
        const struct piece *piece = ls_pool_at(&pieces.items, stack, sizeof *piece);
        for (size_t i = PIECE_FRAMES; i-- > 0;)
            if (piece->frames[i] && depth++ < room)
                frames[depth - 1] = piece->frames[i];
        stack = piece->outer;
    }
    *cut = stack == CUT;
    return depth;
}

uint32_t ls_stack_id_limit(void)
{
    return pieces.items.count + 1;
}
