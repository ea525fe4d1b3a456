#include "runtime/stacks/store.h"

#include "runtime/stacks/hash_trie.h"

enum { PIECE_FRAMES = 11, PIECES_WARMED = 8 };

/* In place of the piece outside the outermost one. */
enum { WHOLE = 0 };
#define CUT LS_NONE

struct piece {
    struct ls_trie_links links;
    uint32_t outer;
    uint32_t frames[PIECE_FRAMES]; /* Outermost first, then zeroes. */
};

static_assert(sizeof(struct piece) == LS_CACHE_LINE, "a look-up reads one line a step");

static struct ls_hash_trie pieces = LS_HASH_TRIE(16);

/* A piece is hashed by all frames from it outwards, not by the id of the next piece, so that all
 * hashes are known before any look-up. */
static uint64_t hash_piece(const uint32_t *frames, size_t depth, uint64_t outer_hash)
{
    size_t count = ls_min(depth, PIECE_FRAMES);
    return ls_hash_bytes(frames + depth - count, count * sizeof *frames, outer_hash);
}

static void warm(const uint32_t *frames, size_t depth, bool cut)
{
    uint64_t hashes[PIECES_WARMED];
    _Atomic uint32_t *links[PIECES_WARMED];
    size_t count = 0;
    for (uint64_t hash = cut; depth; depth -= ls_min(depth, PIECE_FRAMES))
        hashes[count++ % PIECES_WARMED] = hash = hash_piece(frames, depth, hash);
    ls_trie_warm(&pieces, hashes, links, ls_min(count, PIECES_WARMED), sizeof(struct piece));
}

uint32_t ls_stack_intern(const uint32_t *frames, size_t depth, bool cut)
{
    warm(frames, depth, cut);
    uint32_t id = cut ? CUT : WHOLE;
    uint64_t hash = cut;
    do {
        hash = hash_piece(frames, depth, hash);
        struct piece wanted = {.outer = id};
        for (size_t i = 0; i < PIECE_FRAMES && depth; i++)
            wanted.frames[i] = frames[--depth];
        id = ls_trie_find_hashed(&pieces, hash, &wanted, sizeof wanted - sizeof wanted.links,
                                 sizeof wanted, true);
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
