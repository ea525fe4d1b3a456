/* The ELF reader's parts. The format's numbers are spelled out, since macOS has no <elf.h>. */
#ifndef LS_IMAGE_ELF_READER_H
#define LS_IMAGE_ELF_READER_H

#include "scanner/image/reader.h"

enum {
    ELF_PT_LOAD = 1,
    ELF_PT_DYNAMIC = 2,
    ELF_PT_INTERP = 3,
    ELF_PT_NOTE = 4,
    ELF_PT_TLS = 7,
    ELF_PT_GNU_EH_FRAME = 0x6474e550,
    ELF_PT_GNU_RELRO = 0x6474e552,
};
enum { ELF_PF_X = 1, ELF_PF_W = 2, ELF_PF_R = 4 };
enum {
    ELF_SHT_NULL = 0,
    ELF_SHT_PROGBITS = 1,
    ELF_SHT_SYMTAB = 2,
    ELF_SHT_DYNAMIC = 6,
    ELF_SHT_NOBITS = 8,
    ELF_SHT_DYNSYM = 11,
    ELF_SHT_INIT_ARRAY = 14,
    ELF_SHT_FINI_ARRAY = 15,
    ELF_SHT_PREINIT_ARRAY = 16,
};
enum { ELF_SHF_WRITE = 1, ELF_SHF_ALLOC = 2, ELF_SHF_EXECINSTR = 4, ELF_SHF_TLS = 0x400 };

struct ls_elf_program {
    uint32_t type, flags;
    uint64_t offset, address, file_size, size, alignment;
};

struct ls_elf_section {
    uint32_t name, type, link, info;
    uint64_t flags, address, offset, size;
};

static inline struct ls_elf_program ls_elf_program(const struct ls_image *image, uint64_t index)
{
    struct ls_cursor in = ls_image_record(image->elf.programs, index);
    struct ls_elf_program program = {.type = ls_cursor_u32(&in)};
    if (image->word_size == 8)
        program.flags = ls_cursor_u32(&in);
    program.offset = ls_image_word(image, &in);
    program.address = ls_image_word(image, &in);
    ls_image_word(image, &in); /* The physical address. */
    program.file_size = ls_image_word(image, &in);
    program.size = ls_image_word(image, &in);
    if (image->word_size == 4)
        program.flags = ls_cursor_u32(&in);
    program.alignment = ls_image_word(image, &in);
    return program;
}

static inline struct ls_elf_section ls_elf_section(const struct ls_image *image, uint64_t index)
{
    struct ls_cursor in = ls_image_record(image->elf.sections, index);
    struct ls_elf_section section;
    section.name = ls_cursor_u32(&in);
    section.type = ls_cursor_u32(&in);
    section.flags = ls_image_word(image, &in);
    section.address = ls_image_word(image, &in);
    section.offset = ls_image_word(image, &in);
    section.size = ls_image_word(image, &in);
    section.link = ls_cursor_u32(&in);
    section.info = ls_cursor_u32(&in);
    return section;
}

static inline bool ls_is_elf(const uint8_t *magic)
{
    return memcmp(magic, "\177ELF", 4) == 0;
}

extern const struct ls_image_reader ls_elf_reader;

/* elf.c */
const char *ls_elf_open_file(struct ls_image *image);
const char *ls_elf_open_loaded(struct ls_image *image);
/* The last program header of that type, as the loader would choose, or one of zeros. */
struct ls_elf_program ls_elf_find_program(const struct ls_image *image, uint32_t type);
/* The initialised bytes from `address` to the end of its segment, in the file or in memory. */
struct ls_bytes ls_elf_bytes_from(const struct ls_image *image, uint64_t address);

/* elf_sections.c */
/* Go's linker and patchelf do not list sections in the order of their addresses. */
void ls_elf_sort_sections(struct ls_image *image);
/* NULL if the section headers agree with the program headers, which are what the loader obeys. */
const char *ls_elf_check_sections(const struct ls_image *image);
bool ls_elf_next_segment(const struct ls_image *image, uint64_t *position,
                         struct ls_segment *segment);
bool ls_elf_read_section(const struct ls_image *image, const struct ls_segment *segment,
                         uint64_t index, struct ls_section *section, enum ls_contents *contents);

/* elf_symbols.c */
const char *ls_elf_find_symbols(const struct ls_image *image, struct ls_image_table *symbols,
                                struct ls_bytes *names);
bool ls_elf_read_symbol(const struct ls_image *image, struct ls_cursor record,
                        struct ls_bytes names, struct ls_image_symbol *symbol);

#endif
