/* DWARF expressions as unwind tables use them: signal frames, realigned stacks, PLT entries and
 * hand-written assembly. None of those branches. */
#include "scanner/unwind/cfi.h"

enum { MAX_OPERANDS = 16 };

enum operation {
    DEREF = 0x06,
    CONST1U = 0x08,
    CONST8S = 0x0f,
    CONSTU = 0x10,
    CONSTS = 0x11,
    DUP = 0x12,
    DROP = 0x13,
    OVER = 0x14,
    AND = 0x1a,
    MINUS = 0x1c,
    MUL = 0x1e,
    OR = 0x21,
    PLUS = 0x22,
    PLUS_UCONST = 0x23,
    SHL = 0x24,
    SHR = 0x25,
    GE = 0x2a,
    LIT0 = 0x30,
    LIT31 = 0x4f,
    BREG0 = 0x70,
    BREG31 = 0x8f,
    NO_OPERATION = 0x96,
};

static bool combine(uint8_t code, uintptr_t *left, uintptr_t right)
{
    switch (code) {
    case AND:
        *left &= right;
        return true;
    case OR:
        *left |= right;
        return true;
    case PLUS:
        *left += right;
        return true;
    case MINUS:
        *left -= right;
        return true;
    case MUL:
        *left *= right;
        return true;
    case SHL:
        *left <<= right % 64;
        return true;
    case SHR:
        *left >>= right % 64;
        return true;
    case GE:
        *left = (intptr_t)*left >= (intptr_t)right;
        return true;
    default:
        return false;
    }
}

/* The operations that push a value and take none. */
static bool produce(uint8_t code, struct ls_cursor *in, const struct ls_registers *registers,
                    uintptr_t *value)
{
    if (code >= LIT0 && code <= LIT31) {
        *value = (uintptr_t)(code - LIT0);
    } else if (code >= BREG0 && code <= BREG31 && code - BREG0 < LS_REGISTER_COUNT) {
        *value = registers->value[code - BREG0] + ls_cursor_leb128(in, true);
    } else if (code >= CONST1U && code <= CONST8S) {
        unsigned bytes = 1U << (code - CONST1U) / 2;
        uint64_t sign = code & 1 ? 1ULL << (8 * bytes - 1) : 0;
        *value = (ls_cursor_uint(in, bytes) ^ sign) - sign;
    } else if (code == CONSTU || code == CONSTS) {
        *value = ls_cursor_leb128(in, code == CONSTS);
    } else {
        return false;
    }
    return true;
}

bool ls_cfi_evaluate(struct ls_cursor code, const struct ls_registers *registers,
                     const struct ls_stack_reader *reader, uintptr_t *value)
{
    uintptr_t operands[MAX_OPERANDS] = {*value};
    size_t count = 1;
    while (ls_cursor_left(&code)) {
        uint8_t next = ls_cursor_u8(&code);
        uintptr_t *top = &operands[count - 1];
        if (count == MAX_OPERANDS)
            return false;
        if (produce(next, &code, registers, &operands[count]))
            count++;
        else if (next == DUP || (next == OVER && count > 1))
            operands[count++] = next == DUP ? *top : top[-1];
        else if (next == PLUS_UCONST)
            *top += ls_cursor_leb128(&code, false);
        else if (count > 1 && (next == DROP || combine(next, top - 1, *top)))
            count--;
        else if (next != NO_OPERATION && (next != DEREF || !ls_read_word(reader, *top, top)))
            return false;
    }
    *value = operands[count - 1];
    return !code.overran;
}
