#include "runtime/stop/linux/wrappers.h"

#include "runtime/stacks/own_stack.h"
#include "scanner/base/linux/recent_calls.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/os/linux/registers.h"

/* From glibc 2.41 on a wrapper makes its call through up to three functions that all share. */
enum { SHARED_FRAMES = 3 };

static struct wrapper {
    const char *name;
    long number;
    struct ls_range code;
} wrappers[] = {
#define WRAPPER(name, call) \
    {                       \
#name, SYS_##call,  \
        {                   \
            0               \
        }                   \
    }
    WRAPPER(poll, poll),
    WRAPPER(ppoll, ppoll),
    WRAPPER(pselect, pselect6),
    WRAPPER(epoll_wait, epoll_wait),
    WRAPPER(epoll_pwait, epoll_pwait),
    WRAPPER(epoll_pwait2, epoll_pwait2),
    WRAPPER(clock_nanosleep, clock_nanosleep),
    WRAPPER(pause, pause),
    WRAPPER(sigsuspend, rt_sigsuspend),
    WRAPPER(sigtimedwait, rt_sigtimedwait),
    WRAPPER(semtimedop, semtimedop),
    WRAPPER(msgrcv, msgrcv),
    WRAPPER(msgsnd, msgsnd),
    WRAPPER(read, read),
    WRAPPER(readv, readv),
    WRAPPER(write, write),
    WRAPPER(writev, writev),
    WRAPPER(recv, recvfrom),
    WRAPPER(recvfrom, recvfrom),
    WRAPPER(recvmsg, recvmsg),
    WRAPPER(send, sendto),
    WRAPPER(sendto, sendto),
    WRAPPER(sendmsg, sendmsg),
    WRAPPER(accept, accept),
    WRAPPER(accept4, accept4),
    /* These two are so only in some versions. */
    WRAPPER(select, pselect6),
    WRAPPER(nanosleep, nanosleep),
};

enum { SELECT = LS_COUNT_OF(wrappers) - 2, NANOSLEEP };

void ls_learn_wrappers(void)
{
    static bool learned;
    const struct link_map *libc = ls_libc_link_map();
    for (size_t i = 0; !learned && i < LS_COUNT_OF(wrappers); i++) {
        struct ls_definition found = ls_find_in(libc, wrappers[i].name);
        if (found.address)
            wrappers[i].code = (struct ls_range){(uintptr_t)found.address,
                                                 (uintptr_t)found.address + found.symbol->st_size};
    }
    /* Both had changed their call by glibc 2.34, which moved the thread functions into libc.so. */
    if (!learned)
        wrappers[ls_find_in(libc, "pthread_create").address ? NANOSLEEP : SELECT].code =
            (struct ls_range){0};
    learned = true;
}

static long number_at(uintptr_t address)
{
    for (size_t i = 0; i < LS_COUNT_OF(wrappers); i++)
        if (ls_range_has(wrappers[i].code, address))
            return wrappers[i].number;
    return -1;
}

static LS_NOINLINE long number_further_out(const ucontext_t *context)
{
    struct ls_stopped_thread thread;
    ls_registers_from_signal(&thread, context);
    struct ls_stack_guard guard =
        ls_guard_from((struct ls_range){0}, thread.registers.value[LS_REGISTER_SP]);
    struct ls_unwinder unwinder = {
        .registers = thread.registers, .reader = {ls_guard_allows, &guard}, .interrupted = true};
    long number = -1;
    for (int frame = 0;
         number < 0 && frame < SHARED_FRAMES && ls_is_in_libc(unwinder.registers.pc) &&
         ls_unwind_step(&unwinder) == LS_UNWIND_STEPPED;
         frame++)
        number = number_at(ls_unwinder_address(&unwinder));
    return number;
}

long ls_call_of_wrapper(const ucontext_t *context)
{
    long number = number_at((uintptr_t)context->uc_mcontext.gregs[REG_RIP] - 1);
    return number >= 0 ? number : number_further_out(context);
}
