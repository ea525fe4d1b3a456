/* Calls the tracer, which is the command. It comes only once there is a block to follow. */
#include <signal.h>
#include <sys/prctl.h>

#include "runtime/explain/linux/parts.h"
#include "runtime/host/platform.h"
#include "runtime/stacks/frames.h"
#include "runtime/stacks/modules.h"
#include "runtime/stacks/store.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/signals.h"
#include "scanner/os/threads.h"

enum { KNOCK_RECHECK_MS = 10, LONGEST_KNOCK_S = 30 };

#define HOOK_NAME(constant, name, linkage) name,

static _Atomic uint64_t calling;
static atomic_bool has_knocked;

/* The tracer sets `is_traced` if it can attach. */
static void knock(void)
{
    struct ls_casebook *book = ls_casebook;
    uint32_t pid = (uint32_t)ls_desk.pid;
    uint64_t deadline = ls_system_monotonic_ns() + LONGEST_KNOCK_S * 1000000000ULL;
    ls_syscall(SYS_prctl, PR_SET_PTRACER, book->tracer);
    for (uint32_t other = 0; !atomic_compare_exchange_strong(&book->knocker, &other, pid);
         other = 0) {
        if (book->is_closed || ls_system_monotonic_ns() > deadline)
            return;
        ls_system_sleep_us(KNOCK_RECHECK_MS * 1000ULL);
    }
    book->knocker_desk = (uintptr_t)&ls_desk;
    while (book->knocker == pid && !book->is_closed && ls_system_monotonic_ns() < deadline)
        ls_system_sleep_us(KNOCK_RECHECK_MS * 50ULL);
}

static void describe_hook(struct ls_desk_call *call, uint32_t stack)
{
    static const char *const names[] = {LS_HOOKS(HOOK_NAME)};
    uint32_t frames[2];
    bool cut;
    if (ls_stack_frames(stack, frames, LS_COUNT_OF(frames), &cut) < LS_COUNT_OF(frames))
        return;
    const struct ls_code_frame *hook = ls_code_frame(frames[0]), *caller = ls_code_frame(frames[1]);
    if (hook->hook_plus_one)
        ls_format(call->hook, sizeof call->hook, "%s", names[hook->hook_plus_one - 1]);
    call->caller = caller->offset + (caller->module ? ls_known_module(caller->module)->slide : 0);
}

/* Its caches keep the address of a block after they have handed that out. */
static LS_NOINLINE void describe_allocator(struct ls_desk_call *call)
{
    static struct ls_arena arena;
    static struct ls_subject subject;
    ls_arena_release(&arena);
    subject = (struct ls_subject){0};
    ls_platform_describe(&subject, &arena);
    call->allocator_mappings = subject.allocator_mappings.items;
    call->allocator_mapping_count = subject.allocator_mappings.count;
    call->allocator_code = subject.allocator_code;
}

/* One thread calls at a time, so none is about to raise SIGTRAP when the tracer lets go. */
void ls_call_tracer(struct ls_desk_call call, uint32_t stack)
{
    bool summons = call.kind == LS_CALL_BORN;
    /* A child of vfork shares the desk. */
    if (((has_knocked || !summons) && !ls_desk.is_traced) || ls_desk.pid != ls_system_pid())
        return;
    uint64_t all_but_trap = ~(1ULL << (SIGTRAP - 1)), before;
    ls_set_signal_mask(SIG_SETMASK, all_but_trap, &before);
    ls_lock(&calling);
    if (!has_knocked)
        knock();
    has_knocked = true;
    if (ls_desk.is_traced) {
        describe_hook(&call, stack);
        if (summons)
            describe_allocator(&call);
        call.thread = ls_thread_id();
        ls_desk.call = call;
        ls_syscall(SYS_tgkill, ls_desk.pid, call.thread, SIGTRAP);
        ls_desk.call = (struct ls_desk_call){0};
    }
    ls_unlock(&calling);
    ls_set_signal_mask(SIG_SETMASK, before, NULL);
}

void ls_calls_after_fork(void)
{
    calling = 0;
    has_knocked = false;
    ls_desk.pid = ls_system_pid();
    ls_desk.is_traced = false;
    ls_desk.countdown = 0;
    for (size_t at = 0; at < LS_MOST_TRAILS; at++)
        ls_desk.trails[at] = (struct ls_desk_trail){0};
}
