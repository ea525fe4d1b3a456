/* Walks a stack with all of its registers, by any rule that unwind tables can state. */
#ifndef LS_UNWIND_UNWINDER_H
#define LS_UNWIND_UNWINDER_H

#include "scanner/base/space.h"
#include "scanner/unwind/cfi.h"

/* Where the unwind tables of another process are. */
struct ls_foreign_code {
    const struct ls_space *memory;
    LS_VECTOR(struct ls_code_span {
        struct ls_range span;
        uintptr_t unwind_header;
    })
    modules; /* In address order. */
    struct ls_range loader;
};

struct ls_unwinder {
    struct ls_registers registers;
    struct ls_stack_reader reader;
    const struct ls_foreign_code *foreign; /* NULL for a stack of this process. */
    /* The pc is an instruction that was interrupted, not a return address. */
    bool interrupted;
    /* The last frame record may have had locals above it, so the stack pointer is only a bound. */
    bool sp_is_too_low;

    /* About the frame that the last step left. */
    uintptr_t function; /* Its first instruction, or 0. */
    uintptr_t saved_at[LS_REGISTER_COUNT];
    /* Stays set once a frame without tables was left by its frame pointer. The other registers
     * are unknown from there on. */
    bool followed_frame_pointer;
};

enum ls_unwind_result { LS_UNWIND_STEPPED, LS_UNWIND_END, LS_UNWIND_LOST };

/* An address inside the frame's current instruction. */
LS_INLINE uintptr_t ls_unwinder_address(const struct ls_unwinder *unwinder)
{
    return unwinder->registers.pc - !unwinder->interrupted;
}

enum ls_unwind_result ls_unwind_step(struct ls_unwinder *unwinder);

enum ls_frame_lookup { LS_FRAME_DESCRIBED, LS_FRAME_OUTERMOST, LS_FRAME_UNKNOWN };

/* Finds the rules for an address of this process, such as ls_unwinder_address() gives. */
enum ls_frame_lookup ls_unwind_lookup(uintptr_t address, struct ls_cfi_row *row);

/* Whether `address` follows a call instruction. */
bool ls_is_return_address(const struct ls_stack_reader *reader, uintptr_t address);

enum { LS_LARGEST_FRAME_WITHOUT_TABLES = 1 << 20 };

/* Whether `frame` is a saved frame pointer with a true return address after it, above `sp`. */
bool ls_is_frame_record(const struct ls_stack_reader *reader, uintptr_t frame, uintptr_t sp);

#endif
