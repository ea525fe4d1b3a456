/* DWARF expressions, written as the standard numbers their operations. */
#include "test/unit/scanner/fake_frame.h"
#include "test/unit/unit.h"

enum { FIRST_OPERAND = 1000, REFUSED = 0xbad };

#define RESULT_OF(...) \
    result_of((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
#define LITERAL(n) (0x30 + (n))
#define REGISTER(n) (0x70 + (n))

static uintptr_t result_of(const uint8_t *code, size_t size)
{
    uintptr_t value = FIRST_OPERAND;
    return evaluate_in_fake_frame(ls_cursor_over(code, size), &value) ? value : REFUSED;
}

static void pushes_constants(void)
{
    CHECK_EQUAL(RESULT_OF(0x96), FIRST_OPERAND);
    CHECK_EQUAL(RESULT_OF(LITERAL(31)), 31);
    CHECK_EQUAL(RESULT_OF(0x08, 0xfe), 254);
    CHECK_EQUAL(RESULT_OF(0x09, 0xfe), -2);
    CHECK_EQUAL(RESULT_OF(0x0a, 0xfe, 0xff), 65534);
    CHECK_EQUAL(RESULT_OF(0x0b, 0xfe, 0xff), -2);
    CHECK_EQUAL(RESULT_OF(0x0c, 0, 0, 0, 0x80), 1L << 31);
    CHECK_EQUAL(RESULT_OF(0x0d, 0, 0, 0, 0x80), INT32_MIN);
    CHECK_EQUAL(RESULT_OF(0x0e, 1, 0, 0, 0, 0, 0, 0, 1), (1L << 56) + 1);
    CHECK_EQUAL(RESULT_OF(0x0f, 0, 0, 0, 0, 0, 0, 0, 0x80), INT64_MIN);
    CHECK_EQUAL(RESULT_OF(0x10, 0xff, 0x7e), 16255);
    CHECK_EQUAL(RESULT_OF(0x11, 0xff, 0x7e), -129);
}

static void calculates(void)
{
    static const struct {
        uint8_t operation;
        intptr_t of_12_and_5;
    } cases[] = {{0x13, 12}, {0x14, 12}, {0x1a, 4},   {0x1c, 7}, {0x1e, 60},
                 {0x21, 13}, {0x22, 17}, {0x24, 384}, {0x25, 0}, {0x2a, 1}};
    for (size_t i = 0; i < LS_COUNT_OF(cases); i++) {
        CHECK_EQUAL(RESULT_OF(LITERAL(12), LITERAL(5), cases[i].operation), cases[i].of_12_and_5);
        CHECK_EQUAL(RESULT_OF(cases[i].operation), REFUSED);
    }
    CHECK_EQUAL(RESULT_OF(0x12, 0x22), 2 * FIRST_OPERAND);
    CHECK_EQUAL(RESULT_OF(0x23, 0x80, 1), FIRST_OPERAND + 128);
    CHECK_EQUAL(RESULT_OF(LITERAL(3), 0x25), FIRST_OPERAND / 8);
    CHECK_EQUAL(RESULT_OF(0x09, 0xff, LITERAL(0), 0x2a), 0);
}

static void reads_only_what_the_reader_allows(void)
{
    CHECK_EQUAL(RESULT_OF(REGISTER(1), 8), (uintptr_t)&fake_stack[2]);
    CHECK_EQUAL(RESULT_OF(REGISTER(4), 0x78, 0x06), fake_stack[3]);
    CHECK_EQUAL(RESULT_OF(REGISTER(4), 0, 0x06), REFUSED);
    CHECK_EQUAL(RESULT_OF(REGISTER(0), 1, 0x06), REFUSED);
    CHECK_EQUAL(RESULT_OF(0x09, 0xf8, 0x06), REFUSED);
}

static void refuses_what_is_broken(void)
{
    CHECK_EQUAL(RESULT_OF(0x0c, 1, 2), REFUSED);
    CHECK_EQUAL(RESULT_OF(0x10, 0x80), REFUSED);
    CHECK_EQUAL(RESULT_OF(0xff), REFUSED);
    uint8_t endless[100];
    memset(endless, 0x12, sizeof endless);
    CHECK_EQUAL(result_of(endless, sizeof endless), REFUSED);
}

int main(void)
{
    pushes_constants();
    calculates();
    reads_only_what_the_reader_allows();
    refuses_what_is_broken();
}
