#include "runtime/threads/capture.h"

#include "runtime/host/platform.h"
#include "runtime/stacks/frame_cache.h"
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
    bool cut, left_own_stack;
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
    if (!address || address % sizeof *value)
        return false;
    if (!ls_range_has(walk->guard.own_stack, address)) {
        walk->left_own_stack = true;
        if (!ls_guard_allows(&walk->guard, (struct ls_range){address, address + 1}))
            return false;
    }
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

LS_INLINE bool step(struct walk *walk, struct ls_frame_rule rule, struct position *at)
{
    uintptr_t cfa = at->sp + (uintptr_t)(intptr_t)rule.cfa_offset;
    uintptr_t return_at = (uintptr_t)(intptr_t)rule.return_offset;
    if (LS_UNLIKELY(rule.way_out != LS_FROM_SP)) {
        uintptr_t fp = 0;
        if (!read_slot(walk, at->fp_saved_at, &fp))
            return false;
        if (!fp && rule.way_out == LS_FROM_FP) {
            at->pc = 0; /* The end of a chain of frame records. */
            return true;
        }
        cfa = fp + (uintptr_t)(intptr_t)rule.cfa_offset;
        if (rule.way_out == LS_NO_TABLES) {
            struct ls_stack_reader reader = {ls_guard_allows, &walk->guard};
            if (!ls_is_frame_record(&reader, fp, at->sp))
                return false;
            cfa = fp + 2 * sizeof fp;
            return_at = -sizeof fp;
        } else if (rule.way_out == LS_THROUGH_FP && !read_slot(walk, cfa, &cfa)) {
            return false;
        }
        at->fp_saved_at = rule.way_out == LS_FROM_FP ? at->fp_saved_at : fp;
        /* This may be the stack of a coroutine's creator, which need not outlive it. */
        if (cfa - at->sp > LS_SMALLEST_PAGE && !ls_range_has(walk->guard.own_stack, cfa - 1))
            walk->slots = NULL;
    }
    /* Without a branch, which no processor could predict. */
    uintptr_t saves_fp = -(uintptr_t)(rule.fp_offset != 0);
    at->fp_saved_at ^= (at->fp_saved_at ^ (cfa + (uintptr_t)(intptr_t)rule.fp_offset)) & saves_fp;
    at->sp = cfa;
    return read_slot(walk, cfa + return_at, &at->pc);
}

/* Follows the commonest kind of frame for as long as it can, with all its state in registers. It
 * leaves any other frame, and the last one, to the general loop. */
LS_INLINE void hurry(struct walk *walk, struct position *position)
{
    const size_t word = sizeof(uintptr_t);
    uintptr_t record = (uintptr_t)walk->start.record;
    if (!walk->slots || !ls_range_has(walk->guard.own_stack, record) || position->sp % word)
        return;
    size_t reach = ls_min(walk->guard.own_stack.end - record, word << LS_SLOT_DISTANCE_BITS);
    struct position at = *position;
    uint64_t *slots = walk->slots + walk->slot_count;
    uint32_t *frames = walk->frames + walk->depth;
    size_t count = 0;
    for (size_t most = walk->most - walk->depth; count + 1 < most; count++) {
        struct ls_short_rule rule = ls_frame_if_cached(at.pc - 1);
        uintptr_t cfa = at.sp + rule.cfa_offset;
        size_t distance = cfa - rule.return_words * word - record;
        if (!rule.cfa_offset || rule.cfa_offset % word || distance >= reach)
            break;
        uintptr_t pc = ls_plain_code_address(*(const uintptr_t *)(record + distance));
        if (pc >> (64 - LS_SLOT_DISTANCE_BITS))
            break;
        frames[count] = rule.id;
        slots[count] = pc << LS_SLOT_DISTANCE_BITS | distance / word;
        uintptr_t fp_saved_at = cfa - rule.fp_words * word;
        at = (struct position){pc, cfa, rule.fp_words ? fp_saved_at : at.fp_saved_at};
    }
    walk->depth += count;
    walk->slot_count += count;
    *position = at;
}

/* Returns false if some frame needs more registers than these rules follow. */
static bool walk_by_simple_rules(struct walk *walk)
{
    struct position at = {ls_plain_code_address(walk->start.record[1]), walk->start.caller_sp,
                          (uintptr_t)walk->start.record};
    for (;;) {
        hurry(walk, &at);
        if (!at.pc)
            break;
        struct ls_short_rule brief = ls_frame_at(at.pc - 1);
        if (!add_frame(walk, brief.id))
            break;
        struct ls_frame_rule rule = ls_rule_from_short(brief);
        if (!brief.cfa_offset) {
            const struct ls_code_frame *frame = ls_code_frame(brief.id);
            rule = frame->rule;
            if (!frame->module)
                walk->slots = NULL;
            if (rule.way_out == LS_NEEDS_ALL_REGISTERS)
                return false;
            if (rule.way_out == LS_OUTERMOST)
                break;
        }
        walk->cut = walk->depth == walk->most;
        if (walk->cut)
            break;
        if (!step(walk, rule, &at)) {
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
           add_frame(walk, ls_frame_at(ls_unwinder_address(&unwinder)).id))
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
    while (at < count && add_frame(walk, ls_frame_at(addresses[at]).id))
        at++;
    walk->slots = NULL;
}

static uint32_t run(struct ls_thread *thread, struct walk *walk, unsigned hook)
{
    walk->guard = ls_guard_from(thread->stack, (uintptr_t)walk->start.record);
    if (!add_frame(walk, ls_hook_frame_id(hook))) {
        ls_lose_record(LS_LOST_TO_MEMORY);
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
    if (!stack)
        ls_lose_record(LS_LOST_TO_MEMORY);
    else if (walk->cut && walk->depth == 1)
        ls_lose_record(ls_runtime.use_libunwind ? "libunwind could not find the caller of malloc"
                                                : LS_LOST_TO_MEMORY);
    return stack;
}

/* The memo reads slots without asking, but the tables of code that switches stacks often lead past
 * a coroutine's top, into memory that may be unmapped later. So each further page must look like
 * stack: it begins with a true return address, or has a planted one near its top. */
static LS_NOINLINE bool stayed_on_one_stack(struct walk *walk)
{
    struct ls_stack_reader reader = {ls_guard_allows, &walk->guard};
    uintptr_t page = (uintptr_t)walk->start.record / LS_SMALLEST_PAGE;
    for (size_t i = 0; i < walk->slot_count; i++) {
        uintptr_t address = (uintptr_t)&walk->start.record[(uint16_t)walk->slots[i]];
        uintptr_t value = walk->slots[i] >> LS_SLOT_DISTANCE_BITS;
        if (address / LS_SMALLEST_PAGE <= page)
            continue;
        page = address / LS_SMALLEST_PAGE;
        bool near_top = address % LS_SMALLEST_PAGE >= LS_SMALLEST_PAGE / 2;
        if (!(value && near_top) && !ls_is_return_address(&reader, value))
            return false;
    }
    return true;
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
    if (!stack || !walk.slots || (walk.left_own_stack && !stayed_on_one_stack(&walk)))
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
