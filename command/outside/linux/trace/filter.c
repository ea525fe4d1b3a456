#include "command/outside/linux/trace/filter.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/ptrace.h>

#include "command/outside/linux/program/processor.h"
#include "scanner/os/linux/proc.h"

enum { MOST_STEPS = 1 << 20, ALL_OUTCOMES = 7 };

/* A 32-bit number, or this. */
#define UNKNOWN UINT64_MAX

struct machine {
    size_t at;
    uint64_t a, x, slots[BPF_MEMWORDS];
};

struct trial {
    const struct sock_filter *program;
    size_t length, steps;
    const struct ls_planned_call *call;
};

static uint64_t field(const struct ls_planned_call *call, uint32_t offset)
{
    size_t first = offsetof(struct seccomp_data, args);
    if (offset == offsetof(struct seccomp_data, nr))
        return (uint32_t)call->number;
    if (offset == offsetof(struct seccomp_data, arch))
        return ls_own_machine | __AUDIT_ARCH_64BIT | __AUDIT_ARCH_LE;
    if (offset < first || offset >= first + call->known * sizeof(uint64_t))
        return UNKNOWN;
    return (uint32_t)(call->arguments[(offset - first) / sizeof(uint64_t)] >> offset % 8 * 8);
}

static uint64_t load(const struct trial *trial, const struct machine *machine,
                     struct sock_filter in)
{
    switch (BPF_MODE(in.code)) {
    case BPF_ABS:
        return field(trial->call, in.k);
    case BPF_IMM:
        return in.k;
    case BPF_MEM:
        return machine->slots[in.k % BPF_MEMWORDS];
    default:
        return UNKNOWN;
    }
}

/* Filters mask and compare. Any other arithmetic makes a value unknown. */
static uint64_t compute(unsigned operation, uint64_t a, uint64_t b)
{
    if (operation == BPF_AND && (!a || !b))
        return 0;
    if (a == UNKNOWN || b == UNKNOWN)
        return UNKNOWN;
    switch (operation) {
    case BPF_AND:
        return a & b;
    case BPF_OR:
        return a | b;
    case BPF_ADD:
        return (uint32_t)(a + b);
    case BPF_SUB:
        return (uint32_t)(a - b);
    default:
        return UNKNOWN;
    }
}

static bool holds(unsigned operation, uint64_t a, uint64_t b)
{
    if (operation == BPF_JEQ)
        return a == b;
    if (operation == BPF_JSET)
        return a & b;
    return operation == BPF_JGT ? a > b : a >= b;
}

static unsigned outcome_of(uint64_t result)
{
    uint32_t action = (uint32_t)result & 0xffff0000;
    if (result == UNKNOWN)
        return ALL_OUTCOMES;
    if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG)
        return LS_MAY_ALLOW;
    return action == SECCOMP_RET_ERRNO ? LS_MAY_REFUSE : LS_MAY_HARM;
}

/* Jumps only go forwards, so the recursion is no deeper than the program is long. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static unsigned explore(struct trial *trial, struct machine machine)
{
    unsigned outcomes = 0;
    while (machine.at < trial->length && trial->steps++ < MOST_STEPS) {
        struct sock_filter in = trial->program[machine.at++];
        uint64_t operand = BPF_SRC(in.code) == BPF_X ? machine.x : in.k;
        unsigned kind = BPF_CLASS(in.code), operation = BPF_OP(in.code);
        if (kind == BPF_RET)
            return outcomes | outcome_of(BPF_RVAL(in.code) == BPF_A ? machine.a : in.k);
        if (kind == BPF_LD || kind == BPF_LDX) {
            *(kind == BPF_LD ? &machine.a : &machine.x) = load(trial, &machine, in);
        } else if (kind == BPF_ST || kind == BPF_STX) {
            machine.slots[in.k % BPF_MEMWORDS] = kind == BPF_ST ? machine.a : machine.x;
        } else if (kind == BPF_MISC) {
            machine.a = machine.x = BPF_MISCOP(in.code) == BPF_TAX ? machine.a : machine.x;
        } else if (kind == BPF_ALU) {
            machine.a = compute(operation, machine.a, operand);
        } else if (operation == BPF_JA) {
            machine.at += in.k;
        } else if (machine.a == UNKNOWN || operand == UNKNOWN) {
            struct machine taken = machine;
            taken.at += in.jt;
            outcomes |= explore(trial, taken);
            machine.at += in.jf;
        } else {
            machine.at += holds(operation, machine.a, operand) ? in.jt : in.jf;
        }
    }
    return ALL_OUTCOMES;
}

unsigned ls_filter_outcomes(const struct sock_filter *program, size_t length,
                            const struct ls_planned_call *call)
{
    return explore(&(struct trial){program, length, 0, call}, (struct machine){0});
}

static bool is_acceptable(unsigned outcomes, enum ls_leeway leeway)
{
    if (leeway == LS_MUST_PASS)
        return outcomes == LS_MAY_ALLOW;
    return !(outcomes & LS_MAY_HARM) && (leeway == LS_MAY_FAIL || (outcomes & LS_MAY_ALLOW));
}

ls_error ls_filter_objection(const struct ls_captive *captive, pid_t id,
                             const struct ls_planned_call *calls, size_t count)
{
    const char *status = ls_captive_file(captive, id, "status");
    uint64_t mode = *status ? ls_proc_figure(status, "Seccomp:", 0) : SECCOMP_MODE_STRICT;
    if (mode != SECCOMP_MODE_FILTER)
        return mode ? "it runs under strict seccomp" : NULL;
    for (long index = 0;; index++) {
        static struct sock_filter program[BPF_MAXINSNS];
        long length = ptrace(PTRACE_SECCOMP_GET_FILTER, id, index, program);
        if (length < 0)
            return index && errno == ENOENT ? NULL
                                            : "it runs under a seccomp filter, which can be read "
                                              "only with CAP_SYS_ADMIN "
                                              "and from outside any filter";
        for (const struct ls_planned_call *call = calls; call < calls + count; call++)
            if (!is_acceptable(ls_filter_outcomes(program, (size_t)length, call), call->leeway))
                return ls_arena_format(captive->arena, "its seccomp filter does not allow %s",
                                       call->name);
    }
}
