#include <linux/seccomp.h>

#include "command/outside/linux/trace/filter.h"
#include "test/unit/unit.h"

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))

/* Call 1 passes. Call 2 passes unless its first argument has bit 8. Call 3 depends on its address.
 */
static const struct sock_filter program[] = {
    LOAD(nr),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 1, 7, 0),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 2, 0, 3),
    LOAD(args[0]),
    BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 0x100),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 3, 4),
    BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, 3, 4, 0),
    LOAD(instruction_pointer),
    BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, 1, 0, 2),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 1),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
};

static unsigned outcomes(int number, unsigned known, uint64_t argument)
{
    struct ls_planned_call call = {.number = number, .known = known, .arguments = {argument}};
    return ls_filter_outcomes(program, LS_COUNT_OF(program), &call);
}

int main(void)
{
    CHECK_EQUAL(outcomes(1, 0, 0), LS_MAY_ALLOW);
    CHECK_EQUAL(outcomes(2, 1, 0x400), LS_MAY_ALLOW);
    CHECK_EQUAL(outcomes(2, 1, 0x500), LS_MAY_REFUSE);
    CHECK_EQUAL(outcomes(2, 0, 0), LS_MAY_ALLOW | LS_MAY_REFUSE);
    CHECK_EQUAL(outcomes(3, 0, 0), LS_MAY_ALLOW | LS_MAY_HARM);
    CHECK_EQUAL(outcomes(4, 0, 0), LS_MAY_HARM);
    /* A program that runs off its end may do anything. */
    CHECK(ls_filter_outcomes(program, 1, &(struct ls_planned_call){0}) & LS_MAY_HARM);
}
