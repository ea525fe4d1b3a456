/* ELF's symbols, from .symtab or else .dynsym. */
#include "scanner/image/elf_reader.h"

enum { STT_NOTYPE = 0, STT_OBJECT = 1, STT_FUNC = 2, STT_TLS = 6, STT_GNU_IFUNC = 10 };
enum { STB_LOCAL = 0, SHN_UNDEF = 0, SHN_ABS = 0xfff1, SHN_COMMON = 0xfff2 };

static bool find_section(const struct ls_image *image, uint32_t type, struct ls_elf_section *found)
{
    for (uint64_t i = 0; i < image->elf.sections.count; i++) {
        *found = ls_elf_section(image, i);
        if (found->type == type)
            return true;
    }
    return false;
}

const char *ls_elf_find_symbols(const struct ls_image *image, struct ls_image_table *symbols,
                                struct ls_bytes *names)
{
    uint64_t record_size = image->word_size == 8 ? 24 : 16;
    struct ls_elf_section table;
    if (!find_section(image, ELF_SHT_SYMTAB, &table) &&
        !find_section(image, ELF_SHT_DYNSYM, &table))
        return image->flaw;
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
