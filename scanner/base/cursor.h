/* Reads untrusted bytes. A read past the end gives zero and is remembered, so that a parser can
 * read a whole record and then ask once whether it was all there. Little-endian. */
#ifndef LS_BASE_CURSOR_H
#define LS_BASE_CURSOR_H

#include <string.h>

#include "scanner/base/common.h"

struct ls_cursor {
    const uint8_t *at, *end;
    bool overran;
};

static inline struct ls_cursor ls_cursor_over(const void *data, size_t size)
{
    return (struct ls_cursor){data, size ? (const uint8_t *)data + size : data, false};
}

static inline size_t ls_cursor_left(const struct ls_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

/* The next `size` bytes, or NULL. */
static inline const uint8_t *ls_cursor_take(struct ls_cursor *cursor, uint64_t size)
{
    if (size > ls_cursor_left(cursor)) {
        cursor->at = cursor->end;
        cursor->overran = true;
        return NULL;
    }
    const uint8_t *taken = cursor->at;
    if (size)
        cursor->at += size;
    return taken;
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t ls_cursor_uint(struct ls_cursor *cursor, size_t size)
{
    uint64_t value = 0;
    const uint8_t *bytes = ls_cursor_take(cursor, size);
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

static inline uint8_t ls_cursor_u8(struct ls_cursor *cursor)
{
    return (uint8_t)ls_cursor_uint(cursor, 1);
}

static inline uint16_t ls_cursor_u16(struct ls_cursor *cursor)
{
    return (uint16_t)ls_cursor_uint(cursor, 2);
}

static inline uint32_t ls_cursor_u32(struct ls_cursor *cursor)
{
    return (uint32_t)ls_cursor_uint(cursor, 4);
}

static inline uint64_t ls_cursor_u64(struct ls_cursor *cursor)
{
    return ls_cursor_uint(cursor, 8);
}

static inline uint64_t ls_cursor_leb128(struct ls_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = ls_cursor_u8(cursor);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    return is_signed && (byte & 0x40) && shift < 64 ? value | ~0ULL << shift : value;
}

/* A terminated string, or "" if it has no end. */
static inline const char *ls_cursor_string(struct ls_cursor *cursor)
{
    size_t left = ls_cursor_left(cursor);
    size_t length = left ? strnlen((const char *)cursor->at, left) : 0;
    const uint8_t *text = ls_cursor_take(cursor, length + 1);
    return text ? (const char *)text : "";
}

#endif
