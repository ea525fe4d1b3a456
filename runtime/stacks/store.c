#include "runtime/stacks/store.h"

#include "runtime/stacks/hash_trie.h"

enum { PIECE_FRAMES = 11, PIECES_WARMED = 8, ROOT_BITS_FOR_FEW = 12 };

/* In place of the piece outside the outermost one. */
enum { WHOLE = 0 };
#define CUT LS_NONE

/* In place of the first frame of a piece whose second is a rate of sampling. */
#define RATE LS_NONE

struct piece {
    struct ls_trie_links links;
    uint32_t outer;
    uint32_t frames[PIECE_FRAMES]; /* Outermost first, then zeroes. All zero in a spare piece. */
};

enum { KEY_SIZE = sizeof(struct piece) - sizeof(struct ls_trie_links) };

static_assert(sizeof(struct piece) == LS_CACHE_LINE, "a look-up reads one line a step");

static struct ls_hash_trie pieces = LS_HASH_TRIE(16);
static struct ls_pool kept; /* A bitmap, in words. */

static struct piece *piece_at(uint32_t id)
{
    return ls_pool_at(&pieces.items, id, sizeof(struct piece));
}

static bool is_piece(uint32_t id)
{
    return id != WHOLE && id != CUT;
}

/* A piece is hashed by all frames from it outwards, not by the id of the next piece, so that all
 * hashes are known before any look-up. */
LS_INLINE uint64_t hash_frame(uint64_t hash, uint32_t frame)
{
    return hash * 0x9e3779b97f4a7c15U + frame;
}

/* The same from the inside out: the hash is a polynomial, and `power` goes with the next frame. */
static uint64_t hash_so_far(uint32_t id)
{
    uint64_t hash = 0, power = 1;
    for (; is_piece(id); id = piece_at(id)->outer) {
        for (size_t i = PIECE_FRAMES; i-- > 0;) {
            uint32_t frame = piece_at(id)->frames[i];
            hash += power * frame;
            power = frame ? hash_frame(power, 0) : power;
        }
    }
    return hash + power * (id == CUT);
}

static void warm(const uint32_t *frames, size_t depth, bool cut)
{
    uint64_t hashes[PIECES_WARMED];
    _Atomic uint32_t *links[PIECES_WARMED];
    size_t count = 0;
    for (uint64_t hash = cut; depth;) {
        for (size_t end = depth - ls_min(depth, PIECE_FRAMES); depth > end;)
            hash = hash_frame(hash, frames[--depth]);
        hashes[count++ % PIECES_WARMED] = ls_hash_word(hash);
    }
    ls_trie_warm(&pieces, hashes, links, ls_min(count, PIECES_WARMED), sizeof(struct piece));
}

uint32_t ls_stack_intern(const uint32_t *frames, size_t depth, bool cut)
{
    warm(frames, depth, cut);
    uint32_t id = cut ? CUT : WHOLE;
    uint64_t hash = cut;
    do {
        struct piece wanted = {.outer = id};
        for (size_t i = 0; i < PIECE_FRAMES && depth; i++)
            hash = hash_frame(hash, wanted.frames[i] = frames[--depth]);
        id = ls_trie_find_hashed(&pieces, ls_hash_word(hash), &wanted, KEY_SIZE, sizeof wanted,
                                 true);
    } while (id && depth);
    return id;
}

void ls_stacks_expect_few(void)
{
    pieces.root_bits = ROOT_BITS_FOR_FEW;
}

uint32_t ls_stack_with_rate(uint32_t stack, uint32_t rate)
{
    struct piece wanted = {.outer = stack, .frames = {RATE, rate}};
    uint64_t hash = hash_frame(hash_frame(hash_so_far(stack), RATE), rate);
    return ls_trie_find_hashed(&pieces, ls_hash_word(hash), &wanted, KEY_SIZE, sizeof wanted, true);
}

uint32_t ls_stack_take_rate(uint32_t *stack)
{
    const struct piece *piece = is_piece(*stack) ? piece_at(*stack) : NULL;
    if (!piece || piece->frames[0] != RATE)
        return 0;
    *stack = piece->outer;
    return piece->frames[1];
}

size_t ls_stack_frames(uint32_t stack, uint32_t *frames, size_t room, bool *cut)
{
    ls_stack_take_rate(&stack);
    size_t depth = 0;
    while (is_piece(stack)) {
        const struct piece *piece = piece_at(stack);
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

uint32_t ls_stack_keep(uint32_t stack)
{
    _Atomic uint64_t *word = ls_pool_reach(&kept, stack / 64, sizeof *word, NULL);
    if (word && !(*word >> stack % 64 & 1))
        *word |= 1ULL << stack % 64;
    return word ? stack : 0;
}

bool ls_stacks_are_full(void)
{
    return !atomic_load_explicit(&pieces.spare, memory_order_relaxed);
}

static bool has(const uint64_t *bitmap, uint32_t id)
{
    return bitmap[id / 64] >> id % 64 & 1;
}

void ls_stack_mark(uint64_t *marks, uint32_t stack)
{
    for (; is_piece(stack) && !has(marks, stack); stack = piece_at(stack)->outer)
        marks[stack / 64] |= 1ULL << stack % 64;
}

/* A check may read the marked stacks at any point of this, and a forked child add to them. */
uint32_t ls_stacks_sweep(uint64_t *marks)
{
    uint32_t count = pieces.items.count;
    for (uint32_t at = 0; at <= count / 64 && count; at++) {
        uint64_t word =
            ls_pool_has(&kept, at) ? *(_Atomic uint64_t *)ls_pool_at(&kept, at, sizeof word) : 0;
        for (; word; word &= word - 1)
            ls_stack_mark(marks, at * 64 + (uint32_t)__builtin_ctzll(word));
    }
    ls_trie_empty(&pieces);
    uint32_t left = 0;
    for (uint32_t id = 1; id < count; id++) {
        if (has(marks, id)) {
            ls_trie_put_back(&pieces, ls_hash_word(hash_so_far(id)), id, sizeof(struct piece));
            left++;
        }
    }
    for (uint32_t id = count; id-- > 1;)
        if (!has(marks, id))
            ls_trie_recycle(&pieces, id, sizeof(struct piece));
    return left;
}

static ls_error verify_piece(uint32_t id)
{
    const struct piece *piece = piece_at(id);
    for (size_t i = 1; i < PIECE_FRAMES; i++)
        if (piece->frames[i] && !piece->frames[i - 1])
            return "a piece of a stack has a gap";
    size_t steps = 0;
    for (uint32_t outer = piece->outer; is_piece(outer); outer = piece_at(outer)->outer) {
        if (outer >= pieces.items.count || ++steps > pieces.items.count)
            return "a stack has no outermost piece";
        if (!piece_at(outer)->frames[PIECE_FRAMES - 1] && !(piece->frames[0] == RATE && steps == 1))
            return "an outer piece of a stack is not full";
    }
    /* The loser of a race leaves a twin that nothing refers to. */
    return ls_trie_find_hashed(&pieces, ls_hash_word(hash_so_far(id)), piece, KEY_SIZE,
                               sizeof *piece, false)
               ? NULL
               : "a stack cannot be found by its frames";
}

ls_error ls_stacks_verify(void)
{
    ls_error broken = NULL;
    for (uint32_t id = 1; !broken && id < pieces.items.count; id++)
        broken = piece_at(id)->frames[0] ? verify_piece(id) : NULL;
    size_t steps = 0;
    for (uint32_t id = pieces.spare; !broken && id; id = piece_at(id)->links.children[0])
        if (id >= pieces.items.count || piece_at(id)->frames[0] || ++steps > pieces.items.count)
            broken = "a spare piece is in use";
    return broken;
}
