#include "scanner/unwind/cfi.h"

enum { REMEMBERED_STATES = 4 };

enum encoding {
    FORMAT_MASK = 0x0f,
    POINTER = 0x00,
    ULEB128 = 0x01,
    SLEB128 = 0x09,
    SIGNED = 0x08,
    BASE_MASK = 0x70,
    PC_RELATIVE = 0x10,
    /* Signed 32-bit offsets from the header: the only search table that linkers write. */
    TABLE_ENCODING = 0x3b,
};

enum instruction {
    NOP,
    SET_LOC,
    ADVANCE_LOC1,
    ADVANCE_LOC2,
    ADVANCE_LOC4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_OFFSET,
    VAL_OFFSET_SF,
    VAL_EXPRESSION,
    NEGATE_RETURN_SIGNING = 0x2d,
    GNU_ARGS_SIZE = 0x2e,
    /* These carry an operand in their low six bits. */
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

struct machine {
    struct ls_cfi_row *row;
    uint64_t code_factor, data_factor, location;
    uint8_t address_encoding;
    bool has_augmentation_data;
    struct ls_cfi_rules initial, remembered[REMEMBERED_STATES];
    unsigned depth;
};

static uint64_t unsigned_leb(struct ls_cursor *in)
{
    return ls_cursor_leb128(in, false);
}

static struct ls_cursor cursor_at(struct ls_unwind_tables tables, uintptr_t address)
{
    size_t size = ls_range_has(tables.bounds, address) ? tables.bounds.end - address : 0;
    return ls_cursor_over((const void *)address, ls_min(size, INT32_MAX));
}

static struct ls_cursor take_block(struct ls_cursor *in, uint64_t size)
{
    const uint8_t *start = ls_cursor_take(in, size);
    return start ? ls_cursor_over(start, size) : (struct ls_cursor){.overran = true};
}

static struct ls_cursor record_at(struct ls_unwind_tables tables, uintptr_t address)
{
    struct ls_cursor in = cursor_at(tables, address);
    return take_block(&in, ls_cursor_u32(&in));
}

static uint64_t read_encoded(struct ls_cursor *in, uint8_t encoding)
{
    uint64_t base = (encoding & BASE_MASK) == PC_RELATIVE ? (uintptr_t)in->at : 0;
    unsigned format = encoding & FORMAT_MASK;
    if (format == ULEB128 || format == SLEB128)
        return base + ls_cursor_leb128(in, format == SLEB128);
    unsigned width = format & ~(unsigned)SIGNED;
    unsigned bytes = width >= 2 && width <= 4 ? 1U << (width - 1) : sizeof(uintptr_t);
    uint64_t value = ls_cursor_uint(in, bytes);
    uint64_t sign = format & SIGNED ? 1ULL << (8 * bytes - 1) % 64 : 0;
    return base + ((value ^ sign) - sign);
}

static uintptr_t table_word(struct ls_unwind_tables tables, const uint8_t *table, size_t index)
{
    int32_t offset;
    memcpy(&offset, table + index * sizeof offset, sizeof offset);
    return tables.header + (uintptr_t)(intptr_t)offset;
}

/* The address of the last description that starts at or before `pc`, or 0. */
static uintptr_t search(struct ls_unwind_tables tables, uintptr_t pc)
{
    struct ls_cursor in = cursor_at(tables, tables.header);
    uint8_t version = ls_cursor_u8(&in);
    uint8_t pointer_encoding = ls_cursor_u8(&in);
    uint8_t count_encoding = ls_cursor_u8(&in);
    if (version != 1 || ls_cursor_u8(&in) != TABLE_ENCODING)
        return 0;
    read_encoded(&in, pointer_encoding);
    size_t high = (uint32_t)read_encoded(&in, count_encoding);
    const uint8_t *table = ls_cursor_take(&in, high * 2 * sizeof(int32_t));
    size_t low = 0;
    while (table && low < high) {
        size_t middle = (low + high) / 2;
        if (table_word(tables, table, 2 * middle) <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? table_word(tables, table, 2 * low - 1) : 0;
}

/* Reads the common entry up to its instructions. */
static bool read_common_entry(struct machine *machine, struct ls_cursor *in)
{
    uint32_t id = ls_cursor_u32(in);
    uint8_t version = ls_cursor_u8(in);
    const char *augmentation = ls_cursor_string(in);
    machine->code_factor = unsigned_leb(in);
    machine->data_factor = ls_cursor_leb128(in, true);
    machine->row->return_register =
        ls_register_index(version == 1 ? ls_cursor_u8(in) : unsigned_leb(in));
    machine->has_augmentation_data = *augmentation == 'z';
    if (id || machine->row->return_register == LS_REGISTER_COUNT ||
        (*augmentation && !machine->has_augmentation_data))
        return false;
    struct ls_cursor data = take_block(in, *augmentation ? unsigned_leb(in) : 0);
    for (; *augmentation; augmentation++) {
        if (*augmentation == 'R')
            machine->address_encoding = ls_cursor_u8(&data);
        else if (*augmentation == 'P')
            read_encoded(&data, ls_cursor_u8(&data));
        else if (*augmentation == 'L')
            ls_cursor_u8(&data);
        else if (*augmentation == 'S')
            machine->row->is_signal_frame = true;
    }
    return !in->overran;
}

static void set_rule(struct machine *machine, uint64_t number, enum ls_cfi_kind kind,
                     uint64_t value)
{
    if (number < LS_REGISTER_COUNT)
        machine->row->rules.registers[number] = (struct ls_cfi_rule){kind, (int32_t)value};
}

static void restore_rule(struct machine *machine, uint64_t number)
{
    if (number < LS_REGISTER_COUNT)
        machine->row->rules.registers[number] = machine->initial.registers[number];
}

static uint64_t skip_expression(const struct machine *machine, struct ls_cursor *in)
{
    uint64_t position = (uintptr_t)in->at - machine->row->tables.header;
    ls_cursor_take(in, unsigned_leb(in));
    return position;
}

static uint64_t factored(const struct machine *machine, struct ls_cursor *in, bool is_signed)
{
    return ls_cursor_leb128(in, is_signed) * machine->data_factor;
}

/* The instructions whose first operand is a register. */
static bool change_register(struct machine *machine, uint8_t code, struct ls_cursor *in)
{
    unsigned number = ls_register_index(unsigned_leb(in));
    struct ls_cfi_rules *rules = &machine->row->rules;
    switch (code) {
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
        set_rule(machine, number, LS_CFI_AT_OFFSET, factored(machine, in, code != OFFSET_EXTENDED));
        return true;
    case VAL_OFFSET:
    case VAL_OFFSET_SF:
        set_rule(machine, number, LS_CFI_IS_OFFSET, factored(machine, in, code != VAL_OFFSET));
        return true;
    case RESTORE_EXTENDED:
        restore_rule(machine, number);
        return true;
    case UNDEFINED:
    case SAME_VALUE:
        set_rule(machine, number, code == UNDEFINED ? LS_CFI_UNDEFINED : LS_CFI_SAME, 0);
        return true;
    case REGISTER:
        set_rule(machine, number, LS_CFI_IN_REGISTER, ls_register_index(unsigned_leb(in)));
        return true;
    case EXPRESSION:
    case VAL_EXPRESSION:
        set_rule(machine, number, code == EXPRESSION ? LS_CFI_AT_EXPRESSION : LS_CFI_IS_EXPRESSION,
                 skip_expression(machine, in));
        return true;
    case DEF_CFA:
    case DEF_CFA_SF:
        rules->cfa_offset =
            (int32_t)(code == DEF_CFA ? unsigned_leb(in) : factored(machine, in, true));
        __attribute__((fallthrough));
    case DEF_CFA_REGISTER:
        rules->cfa = (struct ls_cfi_rule){LS_CFI_IN_REGISTER, (int32_t)number};
        return true;
    default:
        return false;
    }
}

static bool execute(struct machine *machine, struct ls_cursor *in)
{
    struct ls_cfi_rules *rules = &machine->row->rules;
    uint8_t code = ls_cursor_u8(in);
    uint8_t operand = code & 0x3f;
    switch (code & 0xc0 ? code & 0xc0 : code) {
    case ADVANCE_LOC:
        machine->location += operand * machine->code_factor;
        return true;
    case OFFSET:
        set_rule(machine, ls_register_index(operand), LS_CFI_AT_OFFSET,
                 factored(machine, in, false));
        return true;
    case RESTORE:
        restore_rule(machine, ls_register_index(operand));
        return true;
    case NOP:
    case NEGATE_RETURN_SIGNING: /* Signatures are always stripped. */
        return true;
    case GNU_ARGS_SIZE:
        unsigned_leb(in);
        return true;
    case SET_LOC:
        machine->location = read_encoded(in, machine->address_encoding);
        return true;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        machine->location += ls_cursor_uint(in, 1U << (code - ADVANCE_LOC1)) * machine->code_factor;
        return true;
    case REMEMBER_STATE:
        if (machine->depth == REMEMBERED_STATES)
            return false;
        machine->remembered[machine->depth++] = *rules;
        return true;
    case RESTORE_STATE:
        if (!machine->depth)
            return false;
        *rules = machine->remembered[--machine->depth];
        return true;
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SF:
        rules->cfa_offset =
            (int32_t)(code == DEF_CFA_OFFSET ? unsigned_leb(in) : factored(machine, in, true));
        return true;
    case DEF_CFA_EXPRESSION:
        rules->cfa =
            (struct ls_cfi_rule){LS_CFI_IS_EXPRESSION, (int32_t)skip_expression(machine, in)};
        return true;
    default:
        return change_register(machine, code, in);
    }
}

static bool run_until(struct machine *machine, struct ls_cursor *in, uintptr_t pc)
{
    while (ls_cursor_left(in) && machine->location <= pc)
        if (!execute(machine, in))
            return false;
    return !in->overran;
}

bool ls_cfi_find(struct ls_unwind_tables tables, uintptr_t pc, struct ls_cfi_row *row)
{
    *row = (struct ls_cfi_row){.tables = tables};
    uintptr_t address = tables.header ? search(tables, pc) : 0;
    if (!address)
        return false;
    struct machine machine = {.row = row};
    struct ls_cursor own = record_at(tables, address);
    uintptr_t link = (uintptr_t)own.at;
    struct ls_cursor common = record_at(tables, link - ls_cursor_u32(&own));
    if (!read_common_entry(&machine, &common))
        return false;

    row->function = read_encoded(&own, machine.address_encoding);
    uint64_t length = read_encoded(&own, machine.address_encoding & FORMAT_MASK);
    if (machine.has_augmentation_data)
        ls_cursor_take(&own, unsigned_leb(&own));
    machine.location = row->function;
    if (pc - row->function >= length || !run_until(&machine, &common, pc))
        return false;
    machine.initial = row->rules;
    return run_until(&machine, &own, pc) && row->rules.cfa.kind != LS_CFI_SAME;
}

struct ls_cursor ls_cfi_expression(const struct ls_cfi_row *row, struct ls_cfi_rule rule)
{
    struct ls_cursor in =
        cursor_at(row->tables, row->tables.header + (uintptr_t)(intptr_t)rule.value);
    return take_block(&in, unsigned_leb(&in));
}
