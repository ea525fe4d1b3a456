/* Nothing is injected on this processor, so only the first function is ever reached. */
#include <errno.h>

#include "command/outside/linux/trace/injection.h"

static const char unsupported[] = "leakscan cannot make a process call the kernel on AArch64";

ls_error ls_gadgets_find(struct ls_gadgets *gadgets, const struct ls_program *program)
{
    (void)gadgets, (void)program;
    return unsupported;
}

bool ls_can_inject_into(pid_t id, const ls_mappings *mappings)
{
    (void)id, (void)mappings;
    return false;
}

struct ls_injection *ls_injection_begin(const struct ls_captive *captive, pid_t id,
                                        struct ls_gadgets gadgets)
{
    (void)captive, (void)id, (void)gadgets;
    return NULL;
}

void ls_injection_end(struct ls_injection *injection)
{
    (void)injection;
}

long ls_inject_system_call(struct ls_injection *injection, long number,
                           const uintptr_t arguments[6])
{
    (void)injection, (void)number, (void)arguments;
    return -ENOSYS;
}

uintptr_t ls_inject_signal_stack_query(struct ls_injection *injection)
{
    (void)injection;
    return 0;
}

ls_error ls_inject_clone(struct ls_injection *injection, struct ls_clone *clone)
{
    (void)injection, (void)clone;
    return unsupported;
}

ls_error ls_inject_call(struct ls_injection *injection, struct ls_remote_call call,
                        uintptr_t *result)
{
    (void)injection, (void)call;
    *result = 0;
    return unsupported;
}
