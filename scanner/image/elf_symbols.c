/* ELF's symbols, from .symtab, or else .dynsym, or else the loader's own tables. */
#include "scanner/image/elf_reader.h"

enum { STT_NOTYPE = 0, STT_OBJECT = 1, STT_FUNC = 2, STT_TLS = 6, STT_GNU_IFUNC = 10 };
enum { STB_LOCAL = 0, SHN_UNDEF = 0, SHN_ABS = 0xfff1, SHN_COMMON = 0xfff2 };
enum { DT_NULL = 0, DT_HASH = 4, DT_STRTAB = 5, DT_SYMTAB = 6, DT_GNU_HASH = 0x6ffffef5 };

static bool find_section(const struct ls_image *image, uint32_t type, struct ls_elf_section *found)
{
    for (uint64_t i = 0; i < image->elf.sections.count; i++) {
        *found = ls_elf_section(image, i);
        if (found->type == type)
            return true;
    }
    return false;
}

/* The bytes that an entry of the dynamic section points to. The loader may have added the slide. */
static struct ls_bytes find_dynamic(const struct ls_image *image, uint64_t wanted)
{
    struct ls_elf_program dynamic = ls_elf_find_program(image, ELF_PT_DYNAMIC);
    struct ls_bytes entries = ls_elf_bytes_from(image, dynamic.address);
    struct ls_cursor in = ls_cursor_over(entries.data, ls_min(entries.size, dynamic.file_size));
    for (uint64_t tag; (tag = ls_image_word(image, &in)) != DT_NULL;) {
        uint64_t value = ls_image_word(image, &in);
        if (tag != wanted)
            continue;
        struct ls_bytes slid = ls_elf_bytes_from(image, value - image->slide);
        return image->loaded && slid.size ? slid : ls_elf_bytes_from(image, value);
    }
    return (struct ls_bytes){0};
}

/* Only the hash tables know how many dynamic symbols there are. */
static uint64_t count_dynamic_symbols(const struct ls_image *image)
{
    struct ls_bytes table = find_dynamic(image, DT_HASH);
    struct ls_cursor in = ls_cursor_over(table.data, table.size);
    if (ls_cursor_u32(&in))
        return ls_cursor_u32(&in);
    table = find_dynamic(image, DT_GNU_HASH);
    in = ls_cursor_over(table.data, table.size);
    uint64_t buckets = ls_cursor_u32(&in), first_hashed = ls_cursor_u32(&in);
    uint64_t filter_words = ls_cursor_u32(&in), last = 0;
    ls_cursor_take(&in, 4 + filter_words * image->word_size);
    while (buckets-- && !in.overran)
        last = ls_max(last, ls_cursor_u32(&in));
    if (!last || last < first_hashed)
        return 0;
    /* The last bucket's chain ends with the last symbol, whose hash has its low bit set. */
    ls_cursor_take(&in, (last - first_hashed) * 4);
    while (!(ls_cursor_u32(&in) & 1) && !in.overran)
        last++;
    return last + 1;
}

static const char *find_dynamic_symbols(const struct ls_image *image, uint64_t record_size,
                                        struct ls_image_table *symbols, struct ls_bytes *names)
{
    uint64_t count = count_dynamic_symbols(image);
    if (!count)
        return image->flaw;
    *names = find_dynamic(image, DT_STRTAB);
    return ls_bytes_table(find_dynamic(image, DT_SYMTAB), 0, count, record_size, symbols)
               ? NULL
               : "the dynamic symbols end past the end of their segment";
}

const char *ls_elf_find_symbols(const struct ls_image *image, struct ls_image_table *symbols,
                                struct ls_bytes *names)
{
    uint64_t record_size = image->word_size == 8 ? 24 : 16;
    struct ls_elf_section table;
    if (!find_section(image, ELF_SHT_SYMTAB, &table) &&
        !find_section(image, ELF_SHT_DYNSYM, &table))
        return find_dynamic_symbols(image, record_size, symbols, names);
    if (table.link >= image->elf.sections.count)
        return "the table of symbol names is missing";
    struct ls_elf_section strings = ls_elf_section(image, table.link);
    if (!ls_bytes_table(image->bytes, table.offset, table.size / record_size, record_size,
                        symbols) ||
        !ls_bytes_part(image->bytes, strings.offset, strings.size, names))
        return "truncated: the symbols end past the end of the file";
    return NULL;
}

static bool is_code(const struct ls_image *image, uint16_t section)
{
    return section < image->elf.sections.count &&
           (ls_elf_section(image, section).flags & ELF_SHF_EXECINSTR);
}

static void read_extent(const struct ls_image *image, struct ls_cursor *record,
                        struct ls_image_symbol *symbol)
{
    symbol->address = ls_image_word(image, record);
    symbol->size = ls_image_word(image, record);
}

bool ls_elf_read_symbol(const struct ls_image *image, struct ls_cursor record,
                        struct ls_bytes names, struct ls_image_symbol *symbol)
{
    symbol->name = ls_string_at(names, ls_cursor_u32(&record));
    if (image->word_size == 4)
        read_extent(image, &record, symbol);
    uint8_t info = ls_cursor_u8(&record);
    ls_cursor_u8(&record); /* Visibility. */
    uint16_t section = ls_cursor_u16(&record);
    if (image->word_size == 8)
        read_extent(image, &record, symbol);
    if (section == SHN_UNDEF || section == SHN_ABS || section == SHN_COMMON)
        return false;
    switch (info & 0xf) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
        symbol->kind = LS_SYMBOL_FUNCTION;
        return true;
    case STT_NOTYPE: /* Assembly often leaves its entry points untyped. */
        symbol->kind = LS_SYMBOL_FUNCTION;
        return info >> 4 != STB_LOCAL && is_code(image, section);
    case STT_OBJECT:
        symbol->kind = LS_SYMBOL_DATA;
        return true;
    case STT_TLS:
        symbol->kind = LS_SYMBOL_THREAD_LOCAL;
        return true;
    default:
        return false;
    }
}
