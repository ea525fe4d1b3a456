/* Fat files: a big-endian list of Mach-O files, one for each CPU. */
#include "scanner/image/macho_reader.h"

#define FAT_MAGIC 0xcafebabeU
#define FAT_MAGIC_64 0xcafebabfU

/* Java's class files share the magic number, and have a version from 45 up in the count's place. */
enum { MAX_SLICES = 44 };

static uint64_t read_big_endian(struct ls_cursor *in, size_t size)
{
    return __builtin_bswap64(ls_cursor_uint(in, size)) >> (64 - 8 * size);
}

uint32_t ls_fat_slice_count(struct ls_bytes file)
{
    struct ls_cursor in = ls_cursor_over(file.data, file.size);
    uint64_t magic = read_big_endian(&in, 4), count = read_big_endian(&in, 4);
    return (magic == FAT_MAGIC || magic == FAT_MAGIC_64) && count <= MAX_SLICES ? count : 0;
}

const char *ls_fat_slice(struct ls_bytes file, uint32_t index, struct ls_bytes *slice)
{
    struct ls_cursor in = ls_cursor_over(file.data, file.size);
    bool wide = read_big_endian(&in, 4) == FAT_MAGIC_64;
    ls_cursor_take(&in, 4 + (uint64_t)index * (wide ? 32 : 20) + 8); /* Up to and with its CPU. */
    uint64_t offset = read_big_endian(&in, wide ? 8 : 4), size = read_big_endian(&in, wide ? 8 : 4);
    if (in.overran)
        return "truncated: the list of slices is incomplete";
    if (!ls_bytes_part(file, offset, size, slice))
        return "truncated: a slice ends past the end of the file";
    return size >= 4 && ls_is_macho(slice->data) ? NULL : "a slice is not a Mach-O file";
}
