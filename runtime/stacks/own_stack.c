#include "runtime/stacks/own_stack.h"

#include "runtime/host/platform.h"
#include "runtime/stacks/side_stack.h"
#include "scanner/pages/mappings.h"

enum { FRAMES_TO_SEARCH = 256 };

/* Of the thread's stack only the part above `sp` is sure to be mapped. */
struct ls_stack_guard ls_guard_from(struct ls_range stack, uintptr_t sp)
{
    return (struct ls_stack_guard){{sp, ls_range_has(stack, sp) ? stack.end : sp},
                                   ls_align_down(sp, LS_SMALLEST_PAGE)};
}

const void *ls_guard_allows(void *guard, struct ls_range range)
{
    struct ls_stack_guard *known = guard;
    if (range.start >= known->own_stack.start && range.end <= known->own_stack.end)
        return (const void *)range.start;
    for (uintptr_t page = ls_align_down(range.start, LS_SMALLEST_PAGE); page < range.end;
         page += LS_SMALLEST_PAGE) {
        if (!page || (page != known->known_page && !ls_is_readable(page)))
            return NULL;
        known->known_page = page;
    }
    return (const void *)range.start;
}

struct target {
    uintptr_t function, sp;
    bool signal_frame, allocator;
};

static enum ls_answer unwind_to(struct ls_registers *registers, struct target target, bool *exact)
{
    struct ls_stack_guard guard =
        ls_guard_from((struct ls_range){0}, registers->value[LS_REGISTER_SP]);
    struct ls_unwinder unwinder = {
        .registers = *registers, .reader = {ls_guard_allows, &guard}, .interrupted = true};
    for (size_t count = 0; count < FRAMES_TO_SEARCH; count++) {
        enum ls_unwind_result result = ls_unwind_step(&unwinder);
        if (result != LS_UNWIND_STEPPED)
            return result == LS_UNWIND_END ? LS_NO : LS_CANNOT_TELL;
        if ((target.function && unwinder.function == target.function) ||
            (target.sp && unwinder.registers.value[LS_REGISTER_SP] == target.sp) ||
            (target.signal_frame && unwinder.interrupted) ||
            (target.allocator && ls_platform_in_allocator(unwinder.registers.pc))) {
            *registers = unwinder.registers;
            *exact = !unwinder.followed_frame_pointer;
            return LS_YES;
        }
    }
    return LS_CANNOT_TELL;
}

struct search {
    struct ls_registers registers;
    struct target target;
    enum ls_answer answer;
};

static void search_aside(void *argument)
{
    struct search *search = argument;
    bool exact;
    search->answer = unwind_to(&search->registers, search->target, &exact);
}

static LS_NOINLINE enum ls_answer search(struct target target)
{
    struct search search = {.target = target};
    ls_capture_registers(&search.registers);
    ls_on_side_stack(search_aside, &search);
    return search.answer;
}

enum ls_answer ls_is_in_handler_or_allocator(void)
{
    return search((struct target){.signal_frame = true, .allocator = true});
}

enum ls_answer ls_is_in_signal_handler(void)
{
    return search((struct target){.signal_frame = true});
}

enum ls_answer ls_is_called_from(uintptr_t function)
{
    return search((struct target){.function = function});
}

void ls_unwind_to_caller(struct ls_registers *registers, uintptr_t function, uintptr_t sp)
{
    struct ls_registers caller = *registers;
    bool exact = false;
    if (unwind_to(&caller, (struct target){.function = function, .sp = function ? 0 : sp},
                  &exact) != LS_YES ||
        !exact)
        return;
    for (size_t i = 0; i < LS_REGISTER_COUNT; i++)
        if (i != LS_REGISTER_SP && !(LS_CALLEE_SAVED >> i & 1))
            caller.value[i] = 0;
    *registers = caller;
}
