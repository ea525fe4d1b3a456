#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "command/base/must.h"
#include "command/outside/linux/trace/way_back_x86_64.h"
#include "scanner/base/sort.h"

enum { PATIENCE_MS = 60000, SYSCALL_LENGTH = 2, PAGE = 4096, CALL_STACK_SIZE = 1 << 20 };

static const char call_and_return[] = "\x0f\x05\xc3";
static const char return_from_signal[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05";

struct ls_injection {
    const struct ls_captive *captive;
    pid_t id;
    struct ls_gadgets gadgets;
    struct ls_thread_state state;
    struct ls_range place;
    uint8_t overwritten[sizeof(struct ls_way_back)];
    pid_t clone;
    bool has_run, is_lost; /* A thread that is lost goes back by itself. */
};

#define PLACE_OF(injection, member) \
    ((injection)->place.start + offsetof(struct ls_way_back, member))

static uintptr_t find_code(const struct ls_program *program, const char *code, size_t size)
{
    LS_FOR_EACH (mapping, program->source.mappings) {
        struct ls_range range = mapping->range;
        const struct ls_piece *piece =
            ls_space_piece(&program->constants, (struct ls_range){range.start, range.start + 1});
        if (!piece || !mapping->executable ||
            !ls_range_has(program->libc->module.loaded.span, range.start))
            continue;
        const char *start = ls_piece_at(piece, range.start);
        const char *found =
            memmem(start, ls_min(range.end, piece->range.end) - range.start, code, size);
        if (found)
            return range.start + (uintptr_t)(found - start);
    }
    return 0;
}

ls_error ls_gadgets_find(struct ls_gadgets *gadgets, const struct ls_program *program)
{
    gadgets->system_call = find_code(program, call_and_return, sizeof call_and_return - 1);
    gadgets->signal_return = find_code(program, return_from_signal, sizeof return_from_signal - 1);
    return gadgets->system_call && gadgets->signal_return
               ? NULL
               : "its C library lacks the instructions that leakscan would borrow";
}

/* Below a coroutine's stack pointer there may be anything. */
bool ls_can_inject_into(pid_t id, const ls_mappings *mappings)
{
    enum { SHADOW_STACK = 0x204 };
    struct user_regs_struct r;
    uintptr_t shadow;
    if (ptrace(PTRACE_GETREGS, id, 0, &r) != 0 ||
        ptrace(PTRACE_GETREGSET, id, SHADOW_STACK, &(struct iovec){&shadow, sizeof shadow}) == 0)
        return false;
    size_t before = LS_COUNT_UP_TO(mappings, r.rsp);
    const struct ls_mapping *stack = before > 1 ? &mappings->items[before - 1] : NULL;
    if (!stack || r.rsp >= stack->range.end ||
        r.rsp - stack->range.start < sizeof(struct ls_way_back) + 2UL * LS_RED_ZONE)
        return false;
    return stack->kind == LS_MAPPING_MAIN_STACK ||
           (stack->kind == LS_MAPPING_ANONYMOUS && !stack[-1].readable &&
            stack[-1].range.end == stack->range.start && r.fs_base > r.rsp &&
            r.fs_base < stack->range.end);
}

static bool write_memory(int memory, uintptr_t address, const void *bytes, size_t size)
{
    return pwrite(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static bool has_code(int memory, uintptr_t address, const char *code, size_t size)
{
    char found[sizeof return_from_signal];
    return ls_memory_read(&memory, address, found, size) && !memcmp(found, code, size);
}

struct ls_injection *ls_injection_begin(const struct ls_captive *captive, pid_t id,
                                        struct ls_gadgets gadgets)
{
    static struct ls_injection only;
    struct ls_way_back way = {0};
    struct ls_thread_state *state = &only.state;
    struct iovec vectors = {state->vectors, sizeof state->vectors};
    int memory = captive->memory;
    only = (struct ls_injection){.captive = captive, .id = id, .gadgets = gadgets};
    if (!has_code(memory, gadgets.system_call, call_and_return, sizeof call_and_return - 1) ||
        !has_code(memory, gadgets.signal_return, return_from_signal,
                  sizeof return_from_signal - 1) ||
        ptrace(PTRACE_GETREGS, id, 0, &state->registers) != 0 ||
        ptrace(PTRACE_GETREGSET, id, NT_X86_XSTATE, &vectors) != 0 ||
        vectors.iov_len == sizeof state->vectors ||
        ptrace(PTRACE_GETSIGMASK, id, sizeof state->blocked_signals, &state->blocked_signals) != 0)
        return NULL;
    state->vector_size = vectors.iov_len;
    only.place = ls_way_back_place(state);
    ls_way_back_fill(&way, state, gadgets);
    size_t size = only.place.end - only.place.start;
    return ls_memory_read(&memory, only.place.start, only.overwritten, size) &&
                   write_memory(memory, only.place.start, &way, size)
               ? &only
               : NULL;
}

/* Runs the thread from `r` until it has made the system call that ends at `end`. */
static bool run(struct ls_injection *injection, struct user_regs_struct *r, uintptr_t end)
{
    const uint64_t all = UINT64_MAX, deadline = ls_deadline_in(PATIENCE_MS);
    pid_t id = injection->id;
    r->orig_rax = (unsigned long)-1;
    r->eflags &= ~0x500UL; /* Stepping, and the direction of string instructions. */
    /* In this order: signals may be blocked only while the way back would unblock them. */
    if (injection->is_lost || ptrace(PTRACE_SETREGS, id, 0, r) != 0)
        return false;
    injection->has_run = true;
    ptrace(PTRACE_SETSIGMASK, id, sizeof all, &all);
    for (unsigned stops_at_end = 0; stops_at_end < 2;) {
        ptrace(PTRACE_SYSCALL, id, 0, 0);
        enum ls_stop stop = ls_await_stop(id, PTRACE_SYSCALL, deadline);
        unsigned long clone = 0;
        if (stop == LS_STOP_NEVER || stop == LS_STOP_GONE ||
            ptrace(PTRACE_GETREGS, id, 0, r) != 0) {
            injection->is_lost = true;
            return false;
        }
        if (stop == LS_STOP_AT_CLONE && ptrace(PTRACE_GETEVENTMSG, id, 0, &clone) == 0)
            injection->clone = (pid_t)clone;
        stops_at_end += stop == LS_STOP_AT_CALL && r->rip == end;
    }
    return true;
}

long ls_inject_system_call(struct ls_injection *injection, long number,
                           const uintptr_t arguments[6])
{
    struct user_regs_struct r = injection->state.registers;
    r.rip = injection->gadgets.system_call;
    r.rsp = PLACE_OF(injection, of_thread.return_address);
    r.rax = (unsigned long)number;
    r.rdi = arguments[0];
    r.rsi = arguments[1];
    r.rdx = arguments[2];
    r.r10 = arguments[3];
    r.r8 = arguments[4];
    r.r9 = arguments[5];
    return run(injection, &r, injection->gadgets.system_call + SYSCALL_LENGTH) ? (long)r.rax
                                                                               : -ESRCH;
}

/* Only on its way to handle signals does the kernel start an interrupted call again, so the thread
 * is first brought to a stop there. */
void ls_injection_end(struct ls_injection *injection)
{
    struct ls_thread_state *state = &injection->state;
    pid_t id = injection->id;
    if (injection->is_lost)
        return;
    if (injection->has_run) {
        ptrace(PTRACE_INTERRUPT, id, 0, 0);
        ptrace(PTRACE_CONT, id, 0, 0);
        enum ls_stop stop = ls_await_stop(id, PTRACE_CONT, ls_deadline_in(PATIENCE_MS));
        if ((stop != LS_STOP_INTERRUPTED && stop != LS_STOP_SUSPENDED) ||
            ptrace(PTRACE_SETREGSET, id, NT_X86_XSTATE,
                   &(struct iovec){state->vectors, state->vector_size}) != 0 ||
            ptrace(PTRACE_SETSIGMASK, id, sizeof state->blocked_signals, &state->blocked_signals) ||
            ptrace(PTRACE_SETREGS, id, 0, &state->registers) != 0)
            return;
    }
    write_memory(injection->captive->memory, injection->place.start, injection->overwritten,
                 injection->place.end - injection->place.start);
}

uintptr_t ls_inject_signal_stack_query(struct ls_injection *injection)
{
    stack_t answer = {0};
    uintptr_t place = PLACE_OF(injection, answer);
    int memory = injection->captive->memory;
    if (ls_inject_system_call(injection, SYS_sigaltstack, (uintptr_t[6]){0, place}) == 0)
        ls_memory_read(&memory, place, &answer, sizeof answer);
    return (uintptr_t)answer.ss_sp;
}

ls_error ls_inject_clone(struct ls_injection *injection, struct ls_clone *clone)
{
    ptrace(PTRACE_SETOPTIONS, injection->id, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE);
    long result = ls_inject_system_call(
        injection, SYS_clone,
        (uintptr_t[6]){LS_COPY_FLAGS, PLACE_OF(injection, of_clone.return_address)});
    ptrace(PTRACE_SETOPTIONS, injection->id, 0, PTRACE_O_TRACESYSGOOD);
    if (result < 0 || !injection->clone)
        return ls_arena_format(injection->captive->arena, "it could not fork: %s",
                               strerror(result < 0 ? (int)-result : ECHILD));
    *clone = (struct ls_clone){injection->clone, (pid_t)result, -1};
    if (ls_await_stop(clone->id, PTRACE_CONT, ls_deadline_in(PATIENCE_MS)) > LS_STOP_GONE &&
        ptrace(PTRACE_SETOPTIONS, clone->id, 0, PTRACE_O_EXITKILL) == 0)
        clone->memory = open(ls_arena_format(injection->captive->arena, "/proc/%d/mem", clone->id),
                             O_RDWR | O_CLOEXEC);
    /* From here on it can only be killed, and needs no way out. */
    return clone->memory >= 0 &&
                   write_memory(clone->memory, injection->place.start, injection->overwritten,
                                injection->place.end - injection->place.start)
               ? NULL
               : "its copy cannot be read";
}

/* rbx is __errno_location, r12 the function, r13 and r14 its arguments, and r15 the way back.
 * The result is in rdi at the call of getpid, where the tracer takes over. */
static const uint8_t caller[] = {
    0xff, 0xd3,                   /* call *%rbx */
    0x48, 0x89,       0xc3,       /* mov %rax, %rbx */
    0x8b, 0x2b,                   /* mov (%rbx), %ebp */
    0x4c, 0x89,       0xef,       /* mov %r13, %rdi */
    0x4c, 0x89,       0xf6,       /* mov %r14, %rsi */
    0x41, 0xff,       0xd4,       /* call *%r12 */
    0x89, 0x2b,                   /* mov %ebp, (%rbx) */
    0x48, 0x89,       0xc7,       /* mov %rax, %rdi */
    0x4c, 0x89,       0xfc,       /* mov %r15, %rsp */
    0xb8, SYS_getpid, 0,    0, 0, /* mov $SYS_getpid, %eax */
    0x0f, 0x05,                   /* syscall */
    0xc3,                         /* ret */
};

static ls_error call_on(struct ls_injection *injection, struct ls_remote_call call, uintptr_t code,
                        uintptr_t *result)
{
    int memory = injection->captive->memory;
    uintptr_t sp = code + PAGE + CALL_STACK_SIZE;
    bool is_ready = ls_inject_system_call(injection, SYS_mprotect,
                                          (uintptr_t[6]){code + PAGE, CALL_STACK_SIZE,
                                                         PROT_READ | PROT_WRITE}) == 0 &&
                    write_memory(memory, code, caller, sizeof caller);
    for (size_t i = 0; i < LS_COUNT_OF(call.texts); i++) {
        size_t size = call.texts[i] ? strlen(call.texts[i]) + 1 : 0;
        if (size)
            call.numbers[i] = sp = ls_align_down(sp - size, 16);
        is_ready =
            is_ready && size < CALL_STACK_SIZE / 4 && write_memory(memory, sp, call.texts[i], size);
    }
    if (!is_ready)
        return "its memory cannot be written";
    struct user_regs_struct r = injection->state.registers;
    r.rip = code;
    r.rsp = sp;
    r.rbx = call.errno_location;
    r.r12 = call.function;
    r.r13 = call.numbers[0];
    r.r14 = call.numbers[1];
    r.r15 = PLACE_OF(injection, of_thread.return_address);
    if (!run(injection, &r, code + sizeof caller - 1))
        return "a call in it has not returned; its thread will go on by itself if that ever does";
    *result = r.rdi;
    return NULL;
}

ls_error ls_inject_call(struct ls_injection *injection, struct ls_remote_call call,
                        uintptr_t *result)
{
    const size_t size = PAGE + CALL_STACK_SIZE;
    long code = ls_inject_system_call(
        injection, SYS_mmap,
        (uintptr_t[6]){0, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, UINTPTR_MAX});
    if (code < 0)
        return ls_arena_format(injection->captive->arena, "it cannot map code: %s",
                               strerror((int)-code));
    ls_error error = call_on(injection, call, (uintptr_t)code, result);
    ls_inject_system_call(injection, SYS_munmap, (uintptr_t[6]){(uintptr_t)code, size});
    return error;
}
