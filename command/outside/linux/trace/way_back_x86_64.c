#include "command/outside/linux/trace/way_back_x86_64.h"

#include <string.h>
#include <sys/syscall.h>

enum {
    FIRST_RESTART = 512,
    LAST_RESTART = 516,
    SYSCALL_LENGTH = 2,
    /* In the layout of the xsave instruction. */
    NOTE_OFFSET = 464,
    HEADER_OFFSET = 512,
    TILES_OFFSET = 2816,
    HAS_TILES = 1 << 18,
    /* The kernel rejects this, and so leaves the thread's signal stack as it is. */
    NO_SUCH_STACK_FLAGS = 0x7ffc,
    HAS_STATE_AND_STACK_SEGMENT = 7,
};

static bool uses_tiles(const struct ls_thread_state *state)
{
    uint64_t in_use;
    memcpy(&in_use, state->vectors + HEADER_OFFSET, sizeof in_use);
    return in_use & HAS_TILES;
}

/* A tracer is given room for tile registers, which a signal frame may have only when in use. */
static size_t vector_size(const struct ls_thread_state *state)
{
    return uses_tiles(state) ? state->vector_size : ls_min(state->vector_size, TILES_OFFSET);
}

struct ls_range ls_way_back_place(const struct ls_thread_state *state)
{
    size_t size = offsetof(struct ls_way_back, vectors) + vector_size(state) + sizeof(uint32_t);
    uintptr_t start =
        ls_align_down(state->registers.rsp - LS_RED_ZONE - size, _Alignof(struct ls_way_back));
    return (struct ls_range){start, start + size};
}

static void fill_frame(struct ls_signal_frame *frame, const struct user_regs_struct *r,
                       uint64_t blocked_signals, struct ls_gadgets gadgets)
{
    const unsigned long long in_order[] = {r->r8,
                                           r->r9,
                                           r->r10,
                                           r->r11,
                                           r->r12,
                                           r->r13,
                                           r->r14,
                                           r->r15,
                                           r->rdi,
                                           r->rsi,
                                           r->rbp,
                                           r->rbx,
                                           r->rdx,
                                           r->rax,
                                           r->rcx,
                                           r->rsp,
                                           r->rip,
                                           r->eflags,
                                           r->cs | r->ss << 48};
    *frame = (struct ls_signal_frame){.return_address = gadgets.signal_return,
                                      .flags = HAS_STATE_AND_STACK_SEGMENT,
                                      .signal_stack = {.ss_flags = NO_SUCH_STACK_FLAGS},
                                      .blocked_signals = blocked_signals};
    memcpy(frame->machine.gregs, in_order, sizeof in_order);
}

static void fill_vectors(uint8_t *vectors, const struct ls_thread_state *state)
{
    uint32_t size = (uint32_t)vector_size(state), end = FP_XSTATE_MAGIC2;
    struct _fpx_sw_bytes note = {.magic1 = FP_XSTATE_MAGIC1,
                                 .extended_size = size + (uint32_t)sizeof end,
                                 .xstate_size = size};
    /* Where the note goes, a tracer is told the processor's features. */
    memcpy(&note.xstate_bv, state->vectors + NOTE_OFFSET, sizeof note.xstate_bv);
    note.xstate_bv &= uses_tiles(state) ? UINT64_MAX : ~(uint64_t)HAS_TILES;
    memcpy(vectors, state->vectors, size);
    memcpy(vectors + NOTE_OFFSET, &note, sizeof note);
    memcpy(vectors + size, &end, sizeof end);
}

void ls_way_back_fill(struct ls_way_back *way, const struct ls_thread_state *state,
                      struct ls_gadgets gadgets)
{
    struct user_regs_struct thread = state->registers, clone = state->registers;
    /* The kernel starts no call again after a signal frame. */
    if ((long)thread.orig_rax >= 0 && -thread.rax >= FIRST_RESTART && -thread.rax <= LAST_RESTART) {
        thread.rax = thread.orig_rax;
        thread.rip -= SYSCALL_LENGTH;
    }
    fill_frame(&way->of_thread, &thread, state->blocked_signals, gadgets);
    way->of_thread.machine.fpregs =
        (fpregset_t)(ls_way_back_place(state).start + offsetof(struct ls_way_back, vectors));
    fill_vectors(way->vectors, state);

    clone.rip = gadgets.system_call;
    clone.rax = SYS_exit_group;
    clone.rdi = 0;
    fill_frame(&way->of_clone, &clone, UINT64_MAX, gadgets);
}
