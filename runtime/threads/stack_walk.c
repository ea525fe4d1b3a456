#include "runtime/threads/stack_walk.h"

#include "runtime/host/platform.h"
#include "runtime/stacks/frame_cache.h"
#include "runtime/stacks/side_stack.h"

/* Returns whether the walk goes on. */
LS_INLINE bool add_frame(struct ls_walk *walk, uint32_t id)
{
    walk->cut = !id || walk->depth == walk->most;
    if (!walk->cut)
        walk->frames[walk->depth++] = id;
    return !walk->cut;
}

LS_INLINE bool read_slot(struct ls_walk *walk, uintptr_t address, uintptr_t *value)
{
    bool is_own = ls_range_has(walk->guard.own_stack, address);
    walk->left_own_stack |= !is_own;
    if (!address || address % sizeof *value ||
        (!is_own && !ls_guard_allows(&walk->guard, (struct ls_range){address, address + 1}))) {
        walk->slots = NULL;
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

/* Code without tables may hold anything in its frame pointer. Only a return address that no stack
 * has had yet costs a question to the system. */
static bool is_frame_record(struct ls_walk *walk, uintptr_t fp, uintptr_t sp)
{
    struct ls_stack_reader reader = {ls_guard_allows, &walk->guard};
    uintptr_t pc = 0;
    return fp - sp <= LS_LARGEST_FRAME_WITHOUT_TABLES && read_slot(walk, fp + sizeof fp, &pc) &&
           (ls_frame_if_cached(pc - 1).id || ls_frame_if_known(pc - 1) ||
            ls_is_return_address(&reader, pc));
}

LS_INLINE bool step(struct ls_walk *walk, struct ls_frame_rule rule, struct position *at)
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
            if (!is_frame_record(walk, fp, at->sp))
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
LS_INLINE void hurry(struct ls_walk *walk, struct position *position)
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
static bool walk_by_simple_rules(struct ls_walk *walk)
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
            walk->met_generated_code |= !frame->module;
            if (rule.way_out == LS_NEEDS_ALL_REGISTERS)
                return false;
            if (rule.way_out == LS_OUTERMOST)
                break;
        }
        walk->cut = walk->depth == walk->most;
        if (walk->cut)
            break;
        if (!step(walk, rule, &at)) {
            walk->cut = true;
            break;
        }
    }
    return true;
}

struct full_walk {
    struct ls_walk *walk;
    struct ls_registers registers;
};

static void follow_all_registers(void *argument)
{
    const struct full_walk *full = argument;
    struct ls_walk *walk = full->walk;
    struct ls_unwinder unwinder = {.registers = full->registers,
                                   .reader = {ls_guard_allows, &walk->guard},
                                   .interrupted = true};
    enum ls_unwind_result result = LS_UNWIND_STEPPED;
    while (result == LS_UNWIND_STEPPED &&
           unwinder.registers.value[LS_REGISTER_SP] != walk->start.caller_sp)
        result = ls_unwind_step(&unwinder);
    while (result == LS_UNWIND_STEPPED &&
           add_frame(walk, ls_frame_at(ls_unwinder_address(&unwinder)).id))
        result = ls_unwind_step(&unwinder);
    walk->cut |= result == LS_UNWIND_LOST;
}

static LS_NOINLINE void walk_by_any_rule(struct ls_walk *walk)
{
    struct full_walk full = {.walk = walk};
    ls_capture_registers(&full.registers);
    ls_on_side_stack(follow_all_registers, &full);
}

static void walk_by_libunwind(struct ls_thread *thread, struct ls_walk *walk)
{
    uintptr_t *addresses = thread->scratch;
    thread->in_library = true;
    size_t count = ls_libunwind_walk(addresses, walk->most + LS_OWN_FRAMES);
    thread->in_library = false;
    size_t at = 0;
    while (at < count && addresses[at] != ls_plain_code_address(walk->start.record[1]) - 1)
        at++;
    walk->cut = at == count;
    while (at < count && add_frame(walk, ls_frame_at(addresses[at]).id))
        at++;
    walk->slots = NULL;
}

void ls_walk_stack(struct ls_thread *thread, struct ls_walk *walk, unsigned hook)
{
    walk->guard = ls_guard_from(thread->stack_has_guards ? (struct ls_range){0} : thread->stack,
                                (uintptr_t)walk->start.record);
    if (!add_frame(walk, ls_hook_frame_id(hook)))
        return;
    if (ls_runtime.use_libunwind && walk->slots) {
        walk_by_libunwind(thread, walk);
    } else if (!walk_by_simple_rules(walk)) {
        walk->depth = 1;
        walk->slots = NULL;
        walk_by_any_rule(walk);
    }
}

/* The memo reads slots without asking, but the tables of code that switches stacks often lead past
 * a coroutine's top, into memory that may be unmapped later. So each further page must look like
 * stack: it begins with a true return address, or has a planted one near its top. */
static LS_NOINLINE bool stayed_on_one_stack(struct ls_walk *walk)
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

bool ls_walk_is_repeatable(struct ls_walk *walk)
{
    return walk->slots && (!walk->left_own_stack || stayed_on_one_stack(walk));
}
