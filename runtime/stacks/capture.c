#include "runtime/stacks/capture.h"

#include "runtime/platform.h"
#include "runtime/stacks/frames.h"
#include "runtime/stacks/own_stack.h"
#include "runtime/stacks/store.h"

enum {
    SLOTS_PER_FRAME = 3,
    OWN_FRAMES = 16, /* At most this many of leakscan's lie below a hook. */
    HANDLER_FRAMES = 128,
};

struct walk {
    struct ls_hook_frame start;
    struct ls_stack_guard guard;
    uint32_t *frames;
    size_t depth, most;
    bool cut;
    uint64_t *slots; /* NULL once the walk depends on more than slots can say. */
    size_t slot_count;
};

size_t ls_capture_scratch_size(void)
{
    return ((size_t)ls_runtime.max_frames + OWN_FRAMES) * (SLOTS_PER_FRAME + 1) * sizeof(uint64_t);
}

/* Returns whether the walk goes on. */
LS_INLINE bool add_frame(struct walk *walk, uint32_t id)
{
    walk->cut = !id || walk->depth == walk->most;
    if (!walk->cut)
        walk->frames[walk->depth++] = id;
    return !walk->cut;
}

LS_INLINE bool read_slot(struct walk *walk, uintptr_t address, uintptr_t *value)
{
    if (!address || address % sizeof *value ||
        (!ls_range_has(walk->guard.own_stack, address) &&
         !ls_guard_allows(&walk->guard, (struct ls_range){address, address + 1})))
        return false;
    *value = ls_plain_code_address(*(const uintptr_t *)address);
    uintptr_t distance = (address - (uintptr_t)walk->start.record) / sizeof *value;
    if (distance >> LS_SLOT_DISTANCE_BITS || *value >> (64 - LS_SLOT_DISTANCE_BITS))
        walk->slots = NULL;
    if (walk->slots)
        walk->slots[walk->slot_count++] = *value << LS_SLOT_DISTANCE_BITS | distance;
    return true;
}

/* The frame pointer is read only where a frame needs it: elsewhere it is any variable at all. */
struct position {
    uintptr_t pc, sp, fp_saved_at;
};

/* The same value as `truth`, but one that the processor need not wait for if the guess is right. */
LS_INLINE uintptr_t guessed(intptr_t guess, intptr_t truth)
{
    intptr_t early = guess;
    __asm__("" : "+r"(early));
    if (LS_UNLIKELY(guess != truth)) {
        early = truth;
        __asm__ volatile(""); /* Keeps this a branch. */
    }
    return (uintptr_t)early;
}

LS_INLINE bool step(struct walk *walk, struct ls_frame_guess guess, struct position *at)
{
    const struct ls_code_frame *frame = ls_code_frame(guess.id);
    uintptr_t cfa = at->sp + guessed(guess.cfa_offset, frame->cfa_offset);
    uintptr_t return_at = guessed(guess.return_offset, frame->return_offset);
    if (LS_UNLIKELY(frame->way_out != LS_FROM_SP)) {
        uintptr_t fp = 0;
        if (!read_slot(walk, at->fp_saved_at, &fp))
            return false;
        if (!fp && frame->way_out == LS_FROM_FP) {
            at->pc = 0; /* The end of a chain of frame records. */
            return true;
        }
        cfa = fp + (uintptr_t)(intptr_t)frame->cfa_offset;
        if (frame->way_out == LS_NO_TABLES) {
            struct ls_stack_reader reader = {ls_guard_allows, &walk->guard};
            if (!ls_is_frame_record(&reader, fp, at->sp))
                return false;
            cfa = fp + 2 * sizeof fp;
            return_at = -sizeof fp;
        } else if (frame->way_out == LS_THROUGH_FP && !read_slot(walk, cfa, &cfa)) {
            return false;
        }
        at->fp_saved_at = frame->way_out == LS_FROM_FP ? at->fp_saved_at : fp;
    }
    /* Without a branch, which would have to wait for the record. */
    uintptr_t saves_fp = -(uintptr_t)(frame->fp_offset != 0);
    at->fp_saved_at ^= (at->fp_saved_at ^ (cfa + (uintptr_t)(intptr_t)frame->fp_offset)) & saves_fp;
    at->sp = cfa;
    return read_slot(walk, cfa + return_at, &at->pc);
}

/* Returns false if some frame needs more registers than these rules follow. */
static bool walk_by_simple_rules(struct walk *walk)
{
    struct position at = {ls_plain_code_address(walk->start.record[1]), walk->start.caller_sp,
                          (uintptr_t)walk->start.record};
    while (at.pc) {
        struct ls_frame_guess guess = ls_frame_at(at.pc - 1);
        if (!add_frame(walk, guess.id))
            break;
        const struct ls_code_frame *frame = ls_code_frame(guess.id);
        if (LS_UNLIKELY(!frame->module))
            walk->slots = NULL;
        if (frame->way_out == LS_NEEDS_ALL_REGISTERS)
            return false;
        walk->cut = frame->way_out != LS_OUTERMOST && walk->depth == walk->most;
        if (frame->way_out == LS_OUTERMOST || walk->cut)
            break;
        if (!step(walk, guess, &at)) {
            walk->slots = NULL;
            walk->cut = true;
            break;
        }
    }
    return true;
}

static LS_NOINLINE void walk_by_any_rule(struct walk *walk)
{
    struct ls_unwinder unwinder = {.reader = {ls_guard_allows, &walk->guard}, .interrupted = true};
    ls_capture_registers(&unwinder.registers);
    enum ls_unwind_result result = LS_UNWIND_STEPPED;
    while (result == LS_UNWIND_STEPPED &&
           unwinder.registers.value[LS_REGISTER_SP] < walk->start.caller_sp)
        result = ls_unwind_step(&unwinder);
    while (result == LS_UNWIND_STEPPED &&
           add_frame(walk, ls_frame_id(ls_unwinder_address(&unwinder))))
        result = ls_unwind_step(&unwinder);
    walk->cut |= result == LS_UNWIND_LOST;
}

static void walk_by_libunwind(struct ls_thread *thread, struct walk *walk)
{
    uintptr_t *addresses = thread->scratch;
    thread->in_library = true;
    size_t count = ls_libunwind_walk(addresses, walk->most + OWN_FRAMES);
    thread->in_library = false;
    size_t at = 0;
    while (at < count && addresses[at] != ls_plain_code_address(walk->start.record[1]) - 1)
        at++;
    walk->cut = at == count;
    while (at < count && add_frame(walk, ls_frame_id(addresses[at])))
        at++;
    walk->slots = NULL;
}

static uint32_t run(struct ls_thread *thread, struct walk *walk, unsigned hook)
{
    walk->guard = ls_guard_from(thread->stack, (uintptr_t)walk->start.record);
    if (!add_frame(walk, ls_hook_frame_id(hook))) {
        ls_runtime.lost_records = true;
        return 0;
    }
    if (ls_runtime.use_libunwind && walk->slots) {
        walk_by_libunwind(thread, walk);
    } else if (!walk_by_simple_rules(walk)) {
        walk->depth = 1;
        walk->slots = NULL;
        walk_by_any_rule(walk);
    }
    uint32_t stack = ls_stack_intern(walk->frames, walk->depth, walk->cut);
    if (!stack || (walk->cut && walk->depth == 1))
        ls_runtime.lost_records = true;
    return stack;
}

uint32_t ls_capture_by_walking(struct ls_thread *thread, struct ls_hook_frame frame, unsigned hook,
                               struct ls_memo_miss miss)
{
    struct ls_memo *memo = &thread->memo;
    uint32_t unloads = ls_runtime.unloads;
    size_t most = ls_runtime.max_frames;
    struct walk walk = {.start = frame,
                        .most = most,
                        .slots = (uint64_t *)thread->scratch,
                        .frames =
                            (uint32_t *)(thread->scratch + (most + OWN_FRAMES) * SLOTS_PER_FRAME)};
    uint32_t stack = run(thread, &walk, hook);
    if (!stack || !walk.slots)
        return stack;

    if (memo->unloads != unloads)
        ls_memo_forget(memo);
    memo->unloads = unloads;
    if (!ls_memo_make_room(memo, walk.slot_count) || !miss.key.place)
        miss = (struct ls_memo_miss){ls_memo_first_key(frame.record, hook), 0};
    if (miss.proved <= walk.slot_count)
        ls_memo_add(memo, miss.key, walk.slots + miss.proved, walk.slot_count - miss.proved, stack);
    return stack;
}

uint32_t ls_capture_in_handler(struct ls_thread *thread, struct ls_hook_frame frame, unsigned hook)
{
    uint32_t frames[HANDLER_FRAMES];
    struct walk walk = {
        .start = frame, .frames = frames, .most = ls_min(ls_runtime.max_frames, HANDLER_FRAMES)};
    return run(thread, &walk, hook);
}
