/* What the unit tests share: a check that ends the test, and seeded random numbers. */
#ifndef TEST_UNIT_H
#define TEST_UNIT_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define CHECK_EQUAL(actual, expected) \
    check_equal(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))
#define CHECK_TEXT(actual, expected) check_text(__FILE__, __LINE__, actual, expected)

static uint64_t random_seed, random_state;

__attribute__((noreturn)) static inline void check_failed(const char *file, int line,
                                                          const char *what)
{
    fprintf(stderr, "%s:%d: failed: %s (seed %" PRIu64 ")\n", file, line, what, random_seed);
    exit(1);
}

static inline void check_equal(const char *file, int line, const char *what, int64_t actual,
                               int64_t expected)
{
    if (actual != expected) {
        fprintf(stderr, "got %" PRId64 ", expected %" PRId64 "\n", actual, expected);
        check_failed(file, line, what);
    }
}

static inline void check_text(const char *file, int line, const char *actual, const char *expected)
{
    if (!actual || strcmp(actual, expected) != 0) {
        fprintf(stderr, "got:\n%s\nexpected:\n%s\n", actual ? actual : "(null)", expected);
        check_failed(file, line, "the texts differ");
    }
}

static inline void seed_random(uint64_t seed)
{
    random_seed = seed;
    random_state = seed * 0x9e3779b97f4a7c15U + 1;
}

static inline uint64_t random_below(uint64_t limit)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    random_state ^= random_state << 17;
    return (random_state >> 8) % limit;
}

#endif
