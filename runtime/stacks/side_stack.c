#include "runtime/stacks/side_stack.h"

#include <stdatomic.h>

#include "cpu.h"
#include "scanner/base/memory.h"

enum { STACK_SIZE = 80 << 10 };

/* They are in use for microseconds, so a few serve any number of threads. */
struct side_stack {
    char room[STACK_SIZE];
    _Alignas(LS_CACHE_LINE) atomic_bool is_taken;
    struct side_stack *next;
};

static struct side_stack *_Atomic stacks;

static struct side_stack *take(void)
{
    for (struct side_stack *stack = stacks; stack; stack = stack->next)
        if (!atomic_exchange(&stack->is_taken, true))
            return stack;
    struct side_stack *stack = ls_memory_permanent(sizeof *stack);
    if (!stack)
        return NULL;
    stack->is_taken = true;
    stack->next = stacks;
    while (!atomic_compare_exchange_weak(&stacks, &stack->next, stack))
        continue;
    return stack;
}

void ls_on_side_stack(void (*work)(void *), void *argument)
{
    /* The program's registers must be saved where a check looks, and that is not on our stack. */
    __builtin_unwind_init();
    uint64_t mask = ls_postpone_signals();
    struct side_stack *stack = take();
    if (stack) {
        ls_call_on_stack(work, argument, stack->room + STACK_SIZE);
        stack->is_taken = false;
    } else {
        work(argument);
    }
    ls_admit_signals(mask);
}
