/* Each code address that a stack has passed through, once, with the way out of its frame. */
#ifndef LS_RUNTIME_STACKS_FRAMES_H
#define LS_RUNTIME_STACKS_FRAMES_H

#include "runtime/host/hooks.h"
#include "runtime/stacks/hash_trie.h"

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

struct ls_frame_rule {
    int32_t cfa_offset;
    int32_t return_offset, fp_offset; /* From the CFA. An `fp_offset` of 0 leaves it as it is. */
    uint8_t way_out;
};

struct ls_code_frame {
    struct ls_trie_links links;
    uint64_t offset; /* In the module; the address itself without one. */
    uint32_t module; /* 0 for none. */

    struct ls_frame_rule rule;
    uint8_t hook_plus_one; /* For the frame that stands for a hook. */
};

extern struct ls_hash_trie ls_frames;

LS_INLINE struct ls_code_frame *ls_code_frame(uint32_t id)
{
    return ls_pool_at(&ls_frames.items, id, sizeof(struct ls_code_frame));
}

/* The frame at an address inside an instruction, or 0 when memory runs out. */
uint32_t ls_frame_intern(uintptr_t address);

/* The same, or 0 if no stack has passed through it. */
uint32_t ls_frame_if_known(uintptr_t address);

uint32_t ls_hook_frame_id(enum ls_hook hook);

#endif
