/* What the walker needs from the reader of an object format, and what the readers share. */
#ifndef LS_IMAGE_READER_H
#define LS_IMAGE_READER_H

#include "scanner/base/cursor.h"
#include "scanner/image/image.h"

/* What a format knows of a section's contents, whatever segment it lies in. */
enum ls_contents {
    LS_CONTENTS_UNKNOWN,
    LS_CONTENTS_PLAIN_DATA,
    LS_CONTENTS_RUNTIME_DATA, /* Written by a runtime that can lift the segment's protection. */
    LS_CONTENTS_NO_POINTERS,  /* The section's `reason` says why. */
};

#define LS_REASON_NOT_LOADED "not loaded"
#define LS_REASON_SYMBOL_SLOTS "addresses of symbols, filled in by the loader"
#define LS_REASON_CONSTRUCTORS "addresses of constructors or destructors"
#define LS_FLAW_OUT_OF_ORDER "sections overlap or are out of order"

/* A reader checks everything but the symbols when it opens an image, so these cannot fail. Their
 * addresses lack the slide. */
struct ls_image_reader {
    /* `*position` starts at 0. */
    bool (*next_segment)(const struct ls_image *image, uint64_t *position,
                         struct ls_segment *segment);
    /* False if that record of `segment->sections` is not part of the segment. Those that are and
     * take space lie inside it, in ascending order, and do not overlap. `section` arrives with
     * the segment's attributes. */
    bool (*read_section)(const struct ls_image *image, const struct ls_segment *segment,
                         uint64_t index, struct ls_section *section, enum ls_contents *contents);
    bool (*same_build)(const struct ls_image *file, const struct ls_image *loaded);
    struct ls_image_layout (*layout)(const struct ls_image *image);
    /* Returns NULL or an error. An image without symbols leaves the tables empty. */
    const char *(*find_symbols)(const struct ls_image *image, struct ls_image_table *symbols,
                                struct ls_bytes *names);
    /* False for a symbol of no interest. The name is NULL if it lies outside `names`. */
    bool (*read_symbol)(const struct ls_image *image, struct ls_cursor record,
                        struct ls_bytes names, struct ls_image_symbol *symbol);
};

const struct ls_image_reader *ls_image_reader(const struct ls_image *image);

/* False if the part does not lie within the whole. */
static inline bool ls_bytes_part(struct ls_bytes whole, uint64_t offset, uint64_t size,
                                 struct ls_bytes *part)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *part = (struct ls_bytes){offset ? whole.data + offset : whole.data, size};
    return true;
}

static inline bool ls_bytes_table(struct ls_bytes whole, uint64_t offset, uint64_t count,
                                  uint64_t record_size, struct ls_image_table *table)
{
    uint64_t size;
    struct ls_bytes part;
    if (__builtin_mul_overflow(count, record_size, &size) ||
        !ls_bytes_part(whole, offset, size, &part))
        return false;
    *table = (struct ls_image_table){part.data, count, record_size};
    return true;
}

static inline struct ls_cursor ls_image_record(struct ls_image_table table, uint64_t index)
{
    return ls_cursor_over(table.data + index * table.record_size, table.record_size);
}

/* An address or a size, as wide as the image's pointers. */
static inline uint64_t ls_image_word(const struct ls_image *image, struct ls_cursor *in)
{
    return image->word_size == 8 ? ls_cursor_u64(in) : ls_cursor_u32(in);
}

/* Drops what follows the last terminator, so that every string in the table ends. */
static inline struct ls_bytes ls_string_table(struct ls_bytes table)
{
    while (table.size && table.data[table.size - 1])
        table.size--;
    return table;
}

static inline const char *ls_string_at(struct ls_bytes table, uint64_t offset)
{
    return offset < table.size ? (const char *)table.data + offset : NULL;
}

/* Copies as much as fits, and terminates it. */
static inline void ls_copy_name(char *to, size_t room, const char *from)
{
    size_t length = 0;
    for (; length + 1 < room && from[length]; length++)
        to[length] = from[length];
    to[length] = '\0';
}

static inline bool ls_is_either(const char *name, const char *one, const char *other)
{
    return strcmp(name, one) == 0 || strcmp(name, other) == 0;
}

/* An empty span is all zeros. */
static inline void ls_widen_span(struct ls_range *span, uint64_t address, uint64_t size)
{
    span->start = span->end ? ls_min(span->start, address) : address;
    span->end = ls_max(span->end, address + size);
}

/* Whether `size` bytes at `address` lie within the `outer_size` bytes at `outer`. */
static inline bool ls_lies_within(uint64_t address, uint64_t size, uint64_t outer,
                                  uint64_t outer_size)
{
    return address >= outer && size <= outer_size && address - outer <= outer_size - size;
}

#endif
