/* Has a running process load the runtime, and start or stop recording. */
#include <string.h>
#include <unistd.h>

#include "command/base/must.h"
#include "command/live/reach.h"
#include "command/outside/linux/attach/borrowed.h"
#include "command/outside/linux/trace/signal_stacks.h"
#include "command/outside/outside.h"
#include "scanner/base/system.h"
#include "scanner/protocol/attach.h"

enum { PATIENCE_MS = 10000, RETRY_US = 1000 };

static ls_error control(struct ls_borrowed *borrowed, enum ls_control_request request,
                        const char *text, uintptr_t address)
{
    uintptr_t function = ls_program_symbol(ls_borrowed_runtime(borrowed), LS_CONTROL_FUNCTION);
    return function
               ? ls_call_for_error(borrowed, (struct ls_remote_call){.function = function,
                                                                     .texts = {NULL, text},
                                                                     .numbers = {request, address}})
               : "it has a leakscan that is older than this command, or is stripped";
}

/* Only the kernel knows those that were installed before the hooks. */
static ls_error keep_signal_stacks(struct ls_borrowed *borrowed)
{
    struct ls_captive *captive = &borrowed->captive;
    ls_mappings mappings = {0};
    ls_addresses stacks = {0};
    ls_error error = ls_captive_stop(captive, 0);
    if (!error && !(error = ls_mappings_read_of(captive->living, &mappings, captive->arena)))
        ls_ask_signal_stacks(captive, borrowed->gadgets, &mappings, &stacks);
    ls_captive_release(captive);
    if (!error && stacks.count)
        error = ls_borrow_thread(borrowed);
    LS_FOR_EACH (stack, &stacks)
        error = error ? error : control(borrowed, LS_CONTROL_KEEP, NULL, *stack);
    ls_give_thread_back(borrowed);
    return error;
}

static ls_error attach(struct ls_borrowed *borrowed, const char *options)
{
    const struct ls_program *program = &borrowed->program;
    const struct ls_program_module *runtime = ls_borrowed_runtime(borrowed);
    ls_error error =
        runtime ? NULL : ls_program_allocator_problem(program, false, borrowed->captive.arena);
    if (!runtime && program->libc == program->loader)
        error = "it is linked statically, and so cannot load the runtime; inspect it instead";
    if (!runtime && program->jemalloc)
        error = "it uses jemalloc, and attaching needs glibc's malloc; inspect it instead";
    if (error)
        return error;
    for (uint64_t deadline = ls_deadline_in(PATIENCE_MS);; ls_system_sleep_us(RETRY_US)) {
        error = ls_borrow_thread(borrowed);
        if (!error && !ls_borrowed_runtime(borrowed))
            error = ls_load_runtime(borrowed);
        error = error ? error : control(borrowed, LS_CONTROL_ATTACH, options, 0);
        ls_give_thread_back(borrowed);
        if (!error || strcmp(error, LS_CONTROL_BUSY) != 0 || ls_system_monotonic_ns() > deadline)
            break;
    }
    bool came_late = ls_borrowed_runtime(borrowed) > program->libc;
    return !error && came_late && ls_program_may_call(program, "sigaltstack")
               ? keep_signal_stacks(borrowed)
               : error;
}

static ls_error detach(struct ls_borrowed *borrowed, const char *unused)
{
    (void)unused;
    if (!ls_borrowed_runtime(borrowed))
        return "leakscan is not in it";
    ls_error error = ls_borrow_thread(borrowed);
    error = error ? error : control(borrowed, LS_CONTROL_DETACH, NULL, 0);
    ls_give_thread_back(borrowed);
    uint64_t deadline = ls_deadline_in(PATIENCE_MS);
    for (int connection; !error; ls_system_sleep_us(RETRY_US)) {
        ls_reach(borrowed->captive.process, &connection);
        if (connection < 0)
            break;
        close(connection);
        if (ls_system_monotonic_ns() > deadline)
            error = "it is busy with a check, and will stop listening after that";
    }
    return error;
}

static ls_error act_on(pid_t process, const char *verb,
                       ls_error (*action)(struct ls_borrowed *, const char *), const char *options,
                       struct ls_arena *arena)
{
    ls_error error = NULL;
    for (unsigned attempts = 1, again = true; again; attempts++) {
        struct ls_borrowed borrowed = {0};
        error = ls_captive_open(&borrowed.captive, process, arena);
        error = error ? error : ls_captive_read_program(&borrowed.captive, NULL, &borrowed.program);
        again = error && ls_captive_is_worth_retrying(&borrowed.captive, attempts);
        error = error ? error : action(&borrowed, options);
        ls_program_close(&borrowed.program, NULL);
        ls_captive_close(&borrowed.captive);
    }
    return error ? ls_arena_format(arena, "cannot %s process %d: %s", verb, process, error) : NULL;
}

ls_error ls_attach(pid_t process, const char *options, struct ls_arena *arena)
{
    return act_on(process, "attach to", attach, options, arena);
}

ls_error ls_detach(pid_t process, struct ls_arena *arena)
{
    return act_on(process, "detach from", detach, NULL, arena);
}
