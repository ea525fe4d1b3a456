/* Mach-O's symbols, from a file or from the __LINKEDIT segment of a loaded image. */
#include "scanner/image/macho_reader.h"

enum { N_STAB = 0xe0, N_TYPE = 0x0e, N_SECT = 0x0e, MAX_SECTION_NUMBER = 255 };

static bool has_bit(const uint8_t *bits, uint8_t number)
{
    return bits[number / 8] >> number % 8 & 1;
}

void ls_macho_index_sections(struct ls_image *image)
{
    struct ls_macho_tables *tables = &image->macho;
    struct ls_macho_segment segment;
    uint64_t number = 0;
    bool met_tls = false;
    for (uint64_t at = 0; ls_macho_next_segment_command(image, &at, &segment);) {
        for (uint64_t i = 0; i < segment.sections.count; i++) {
            struct ls_macho_section section = ls_macho_section(image, segment.sections, i);
            if (section.thread_local_template && !met_tls) {
                tables->tls_start = section.address;
                met_tls = true;
            }
            if (++number > MAX_SECTION_NUMBER)
                continue;
            tables->code_sections[number / 8] |= section.has_code << number % 8;
            tables->tls_sections[number / 8] |= section.thread_local_template << number % 8;
        }
    }
}

/* The bytes that hold the tables, and the file offset at which they begin. */
static struct ls_bytes find_link_data(const struct ls_image *image, uint64_t *offset)
{
    *offset = 0;
    if (!image->loaded)
        return image->bytes;
    struct ls_macho_segment segment;
    for (uint64_t at = 0; ls_macho_next_segment_command(image, &at, &segment);) {
        if (ls_macho_is_mapped(&segment) && strcmp(segment.name, "__LINKEDIT") == 0) {
            *offset = segment.offset;
            return (struct ls_bytes){(const uint8_t *)(uintptr_t)(segment.address + image->slide),
                                     segment.file_size};
        }
    }
    return (struct ls_bytes){0};
}

const char *ls_macho_find_symbols(const struct ls_image *image, struct ls_image_table *symbols,
                                  struct ls_bytes *names)
{
    uint64_t at = 0, base;
    struct ls_cursor in;
    if (!ls_macho_next_command(image, MACHO_LC_SYMTAB, &at, &in))
        return NULL;
    uint64_t symbols_at = ls_cursor_u32(&in), count = ls_cursor_u32(&in);
    uint64_t names_at = ls_cursor_u32(&in), names_size = ls_cursor_u32(&in);
    if (in.overran)
        return "the symbol table's command is too short";
    struct ls_bytes data = find_link_data(image, &base);
    if (count && (!ls_bytes_table(data, symbols_at - base, count, 8 + image->word_size, symbols) ||
                  !ls_bytes_part(data, names_at - base, names_size, names)))
        return "truncated: the symbols end past the end of the image";
    return NULL;
}

bool ls_macho_read_symbol(const struct ls_image *image, struct ls_cursor record,
                          struct ls_bytes names, struct ls_image_symbol *symbol)
{
    const char *name = ls_string_at(names, ls_cursor_u32(&record));
    uint8_t type = ls_cursor_u8(&record), section = ls_cursor_u8(&record);
    ls_cursor_u16(&record); /* Hints for the linker. */
    *symbol = (struct ls_image_symbol){.name = name && *name == '_' ? name + 1 : name,
                                       .kind = LS_SYMBOL_DATA,
                                       .address = ls_image_word(image, &record)};
    /* The header's own symbol claims to lie in the first section, but is no function. */
    if ((type & N_STAB) || (type & N_TYPE) != N_SECT || (name && strncmp(name, "__mh_", 5) == 0))
        return false;
    if (has_bit(image->macho.code_sections, section)) {
        symbol->kind = LS_SYMBOL_FUNCTION;
    } else if (has_bit(image->macho.tls_sections, section)) {
        symbol->kind = LS_SYMBOL_THREAD_LOCAL;
        symbol->address -= image->macho.tls_start;
    }
    return true;
}
