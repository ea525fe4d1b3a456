/* Small definitions that every layer uses. */
#ifndef LS_BASE_COMMON_H
#define LS_BASE_COMMON_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LS_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define LS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LS_INLINE static inline __attribute__((always_inline))
#define LS_NOINLINE __attribute__((noinline))
#define LS_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* An index that refers to nothing. */
#define LS_NONE UINT32_MAX

/* How a function fails: NULL for success, or else the cause, as words that a user can be shown.
 * The text is constant, or lives in the arena that the function was given. */
typedef const char *ls_error;

enum { LS_CACHE_LINE = 64, LS_PATH_MAX = 4096 };

LS_INLINE uint64_t ls_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

LS_INLINE uint64_t ls_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* -1, 0 or 1, for comparison functions. */
LS_INLINE int ls_order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* `alignment` is a power of two. */
LS_INLINE uintptr_t ls_align_down(uintptr_t value, uintptr_t alignment)
{
    return value & ~(alignment - 1);
}

LS_INLINE uintptr_t ls_align_up(uintptr_t value, uintptr_t alignment)
{
    return ls_align_down(value + alignment - 1, alignment);
}

/* The addresses from `start` up to, but without, `end`. */
struct ls_range {
    uintptr_t start, end;
};

LS_INLINE bool ls_range_has(struct ls_range range, uintptr_t address)
{
    return address - range.start < range.end - range.start;
}

struct ls_bytes {
    const uint8_t *data;
    size_t size;
};

#endif
