/* The reader of unwind tables, on tables that are written here together with what they mean. */
#include "test/unit/scanner/fake_frame.h"
#include "test/unit/unit.h"

enum {
    FUNCTIONS = 5,
    ROWS = 24,
    FUNCTION_ROOM = 4096,
    CODE_FACTOR = 4,
    DATA_FACTOR = -8,
    HEADER_BYTES = 12,
    DEEPEST_NESTING = 4,
    FORTY_TWO = 42,
};

static uint8_t bytes[8192];
static size_t used;

static struct function {
    uintptr_t start, ends[ROWS];
    struct ls_cfi_rules rules[ROWS];
    bool is_signal_frame;
} functions[FUNCTIONS];

static void put(uint64_t value, size_t size)
{
    CHECK(used + size <= sizeof bytes);
    memcpy(bytes + used, &value, size);
    used += size;
}

static void put_leb(int64_t value)
{
    for (; value < -64 || value > 63; value >>= 7)
        put((uint64_t)(value & 0x7f) | 0x80, 1);
    put((uint64_t)(value & 0x7f), 1);
}

static void put_word_at(size_t position, uint64_t value)
{
    memcpy(bytes + position, &value, sizeof(uint32_t));
}

/* Absolute pointers, or signed offsets of 4 or 8 bytes from the place itself. */
static void put_pointer(uint8_t encoding, uintptr_t address)
{
    put(address - (encoding & 0x10 ? (uintptr_t)(bytes + used) : 0), (encoding & 7) == 3 ? 4 : 8);
}

static const struct ls_cfi_rules initial = {.cfa = {LS_CFI_IN_REGISTER, LS_REGISTER_SP},
                                            .cfa_offset = 8,
                                            .registers[3] = {LS_CFI_AT_OFFSET, -16}};

static void put_common_entry(uint8_t encoding, bool is_signal_frame)
{
    size_t start = used;
    bool has_personality = random_below(2);
    put(0, 8);
    put(random_below(2) ? 1 : 3, 1);
    used += 1 + (size_t)sprintf((char *)bytes + used, "z%sR%s", has_personality ? "PL" : "",
                                is_signal_frame ? "S" : "B");
    put(CODE_FACTOR, 1);
    put_leb(DATA_FACTOR);
    put(LS_REGISTER_RETURN, 1);
    put(has_personality ? 7 : 1, 1);
    if (has_personality)
        put(0x1b123456789b, 6);
    put(encoding, 1);
    put(0x0c | LS_REGISTER_SP << 8 | 8 << 16, 3);
    put(0x83 | 2 << 8, 2);
    put_word_at(start, used - start - 4);
}

static struct ls_cfi_rule put_expression(enum ls_cfi_kind kind)
{
    put(2 | 0x08 << 8 | FORTY_TWO << 16, 3);
    return (struct ls_cfi_rule){kind, FORTY_TWO};
}

static void change_a_register(struct ls_cfi_rules *rules)
{
    static const uint8_t codes[] = {0x80, 0xc0, 0x05, 0x06, 0x07, 0x08,
                                    0x09, 0x10, 0x11, 0x14, 0x15, 0x16};
    uint8_t code = codes[random_below(LS_COUNT_OF(codes))];
    /* Some are registers that the unwinder does not follow. */
    uint8_t number = (uint8_t)random_below(code & 0x80 ? 40 : 90);
    unsigned index = ls_register_index(number);
    put(code & 0x80 ? code | number : code | number << 8, code & 0x80 ? 1 : 2);
    int32_t operand = (int32_t)random_below(300) - (code == 0x11 || code == 0x15 ? 150 : 0);
    struct ls_cfi_rule rule = {code == 0x07 ? LS_CFI_UNDEFINED : LS_CFI_SAME, 0};
    if (code == 0x09) {
        rule = (struct ls_cfi_rule){LS_CFI_IN_REGISTER, operand % 16};
        put_leb(rule.value);
    } else if (code == 0x10 || code == 0x16) {
        rule = put_expression(code == 0x10 ? LS_CFI_AT_EXPRESSION : LS_CFI_IS_EXPRESSION);
    } else if (code == 0xc0 || code == 0x06) {
        rule = initial.registers[index % LS_REGISTER_COUNT];
    } else if (code != 0x07 && code != 0x08) {
        bool is_value = code == 0x14 || code == 0x15;
        rule = (struct ls_cfi_rule){is_value ? LS_CFI_IS_OFFSET : LS_CFI_AT_OFFSET,
                                    operand * DATA_FACTOR};
        put_leb(operand);
    }
    if (index < LS_REGISTER_COUNT)
        rules->registers[index] = rule;
}

static void change_the_cfa(struct ls_cfi_rules *rules)
{
    static const uint8_t codes[] = {0x0c, 0x12, 0x0f, 0x0d, 0x0e, 0x13};
    uint8_t code = codes[random_below(rules->cfa.kind == LS_CFI_IN_REGISTER ? 6 : 3)];
    put(code, 1);
    if (code == 0x0f)
        rules->cfa = put_expression(LS_CFI_IS_EXPRESSION);
    if (code == 0x0c || code == 0x12 || code == 0x0d) {
        rules->cfa = (struct ls_cfi_rule){LS_CFI_IN_REGISTER, (int32_t)random_below(16)};
        put_leb(rules->cfa.value);
    }
    if (code != 0x0f && code != 0x0d) {
        rules->cfa_offset = 8 * (int32_t)random_below(100000);
        put_leb(code >= 0x12 ? rules->cfa_offset / DATA_FACTOR : rules->cfa_offset);
    }
}

static uintptr_t advance(uintptr_t location, uint8_t encoding)
{
    uint64_t steps = 1 + random_below(8);
    uint64_t code = random_below(5);
    put(code ? code : 0x40 | steps, 1);
    if (code == 1)
        put_pointer(encoding, location + steps * CODE_FACTOR);
    else if (code)
        put(steps, 1U << (code - 2));
    return location + steps * CODE_FACTOR;
}

static void put_rows(struct function *function, uint8_t encoding)
{
    struct ls_cfi_rules rules = initial;
    struct ls_cfi_rules remembered[DEEPEST_NESTING];
    size_t depth = 0;
    uintptr_t location = function->start;
    for (size_t row = 0; row < ROWS; row++) {
        for (uint64_t choice; (choice = random_below(8)) > 1;) {
            if (choice == 2 && depth < DEEPEST_NESTING) {
                put(0x0a, 1);
                remembered[depth++] = rules;
            } else if (choice == 3 && depth) {
                put(0x0b, 1);
                rules = remembered[--depth];
            } else if (choice == 4) {
                put(0x2d102e00, 4); /* Padding, the size of arguments, and return signing. */
            } else {
                (choice == 5 ? change_the_cfa : change_a_register)(&rules);
            }
        }
        function->rules[row] = rules;
        function->ends[row] = location = advance(location, encoding);
    }
}

static void put_function(size_t number)
{
    static const uint8_t encodings[] = {0x00, 0x1b, 0x1c};
    uint8_t encoding = encodings[random_below(LS_COUNT_OF(encodings))];
    struct function *function = &functions[number];
    function->start = (uintptr_t)bytes - (FUNCTIONS - number) * FUNCTION_ROOM;
    function->is_signal_frame = random_below(2);
    size_t common = used;
    put_common_entry(encoding, function->is_signal_frame);

    size_t start = used;
    put_word_at(HEADER_BYTES + 8 * number, function->start - (uintptr_t)bytes);
    put_word_at(HEADER_BYTES + 8 * number + 4, start);
    put(0, 4);
    put(used - common, 4);
    put_pointer(encoding, function->start);
    size_t length_at = used;
    put_pointer(encoding & 0x0f, 0);
    put(0xffffffff04, 5); /* Augmentation data to skip. */
    put_rows(function, encoding);
    put_word_at(length_at, function->ends[ROWS - 1] - function->start);
    put_word_at(start, used - start - 4);
}

static void check_rule(const struct ls_cfi_row *row, struct ls_cfi_rule actual,
                       struct ls_cfi_rule expected)
{
    uintptr_t value = (uintptr_t)(intptr_t)actual.value;
    CHECK_EQUAL(actual.kind, expected.kind);
    if (actual.kind == LS_CFI_AT_EXPRESSION || actual.kind == LS_CFI_IS_EXPRESSION)
        CHECK(evaluate_in_fake_frame(ls_cfi_expression(row, actual), &value));
    CHECK_EQUAL(value, expected.value);
}

static void check_row(struct ls_unwind_tables tables, const struct function *function,
                      size_t number, uintptr_t pc)
{
    const struct ls_cfi_rules *expected = &function->rules[number];
    struct ls_cfi_row row;
    CHECK(ls_cfi_find(tables, pc, &row));
    CHECK(row.function == function->start && row.is_signal_frame == function->is_signal_frame);
    CHECK_EQUAL(row.return_register, LS_REGISTER_RETURN);
    check_rule(&row, row.rules.cfa, expected->cfa);
    CHECK(row.rules.cfa.kind != LS_CFI_IN_REGISTER || row.rules.cfa_offset == expected->cfa_offset);
    for (size_t i = 0; i < LS_REGISTER_COUNT; i++)
        check_rule(&row, row.rules.registers[i], expected->registers[i]);
}

static void reads_what_was_written(uint64_t seed)
{
    seed_random(seed);
    used = 0;
    put(0x3b031b01, 8);
    put(FUNCTIONS, 4);
    used += 8UL * FUNCTIONS;
    for (size_t i = 0; i < FUNCTIONS; i++)
        put_function(i);

    struct ls_unwind_tables tables = {(uintptr_t)bytes,
                                      {(uintptr_t)bytes, (uintptr_t)bytes + used}};
    struct ls_cfi_row row;
    for (const struct function *function = functions; function < functions + FUNCTIONS;
         function++) {
        for (size_t i = 0; i < ROWS; i++) {
            check_row(tables, function, i, i ? function->ends[i - 1] : function->start);
            check_row(tables, function, i, function->ends[i] - 1);
        }
        CHECK(!ls_cfi_find(tables, function->start - 1, &row));
        CHECK(!ls_cfi_find(tables, function->ends[ROWS - 1], &row));
    }
    /* Tables that are cut short say nothing about the last function. */
    tables.bounds.end -= 1 + random_below(used);
    CHECK(!ls_cfi_find(tables, functions[FUNCTIONS - 1].start, &row));
}

int main(void)
{
    for (uint64_t seed = 0; seed < 100; seed++)
        reads_what_was_written(seed);
}
