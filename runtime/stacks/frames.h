/* Each code address that a stack has passed through, once, with the way out of its frame. */
#ifndef LS_RUNTIME_STACKS_FRAMES_H
#define LS_RUNTIME_STACKS_FRAMES_H

#include "runtime/stacks/hash_trie.h"
#include "runtime/stacks/hooks.h"

enum ls_way_out {
    LS_FROM_SP,
    LS_FROM_FP,
    /* A realigned frame: the caller's stack pointer is stored at an offset from the frame pointer.
     */
    LS_THROUGH_FP,
    LS_OUTERMOST,
    LS_NO_TABLES,
    LS_NEEDS_ALL_REGISTERS,
};

struct ls_code_frame {
    struct ls_trie_links links;
    uint64_t offset; /* In the module; the address itself without one. */
    uint32_t module; /* 0 for none. */

    int32_t cfa_offset;
    int32_t return_offset, fp_offset; /* From the CFA. An `fp_offset` of 0 leaves it as it is. */
    uint8_t way_out;
    uint8_t hook_plus_one; /* For the frame that stands for a hook. */
    _Atomic uint32_t next_in_module;
    _Atomic uintptr_t address; /* Where it is now, or 0 after its module was unloaded. */
};

enum { LS_FRAME_CACHE_BITS = 14 };

/* The frame that an address probably is. Its offsets are repeated here, so that a walk can go on to
 * the next frame while this one's record is still on its way from memory. */
struct ls_frame_guess {
    uint32_t id;
    int16_t cfa_offset, return_offset;
};

extern struct ls_hash_trie ls_frames;
extern _Atomic struct ls_frame_guess ls_frame_cache[1 << LS_FRAME_CACHE_BITS];

LS_INLINE struct ls_code_frame *ls_code_frame(uint32_t id)
{
    return ls_pool_at(&ls_frames.items, id, sizeof(struct ls_code_frame));
}

LS_INLINE _Atomic struct ls_frame_guess *ls_frame_cache_slot(uintptr_t address)
{
    return &ls_frame_cache[address * 0x9e3779b97f4a7c15U >> (64 - LS_FRAME_CACHE_BITS)];
}

uint32_t ls_frame_id_slowly(uintptr_t address);

/* The frame at an address inside an instruction. Its id is 0 when memory runs out. */
LS_INLINE struct ls_frame_guess ls_frame_at(uintptr_t address)
{
    struct ls_frame_guess guess =
        atomic_load_explicit(ls_frame_cache_slot(address), memory_order_acquire);
    if (LS_LIKELY(guess.id && atomic_load_explicit(&ls_code_frame(guess.id)->address,
                                                   memory_order_relaxed) == address))
        return guess;
    return (struct ls_frame_guess){.id = ls_frame_id_slowly(address)};
}

LS_INLINE uint32_t ls_frame_id(uintptr_t address)
{
    return ls_frame_at(address).id;
}

uint32_t ls_hook_frame_id(enum ls_hook hook);

void ls_frames_forget_addresses(uint32_t first_in_module);

#endif
