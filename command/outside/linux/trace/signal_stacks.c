#include "command/outside/linux/trace/signal_stacks.h"

#include <sys/syscall.h>

#include "command/base/must.h"
#include "command/outside/linux/trace/filter.h"

bool ls_ask_signal_stacks(const struct ls_captive *captive, struct ls_gadgets gadgets,
                          const ls_mappings *mappings, ls_addresses *stacks)
{
    static const struct ls_planned_call calls[] = {LS_PLANNED(sigaltstack),
                                                   LS_PLANNED(rt_sigreturn)};
    bool are_known = true;
    if (!gadgets.system_call || !gadgets.signal_return || captive->is_suspended)
        return false;
    LS_FOR_EACH (thread, &captive->threads) {
        struct ls_injection *injection =
            ls_can_inject_into(thread->id, mappings) &&
                    !ls_filter_objection(captive, thread->id, calls, LS_COUNT_OF(calls))
                ? ls_injection_begin(captive, thread->id, gadgets)
                : NULL;
        are_known &= injection != NULL;
        if (!injection)
            continue;
        uintptr_t stack = ls_inject_signal_stack_query(injection);
        ls_injection_end(injection);
        if (stack)
            LS_MUST_PUSH(captive->arena, stacks, stack);
    }
    return are_known;
}
