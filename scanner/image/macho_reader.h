/* The Mach-O reader's parts. The format's numbers are spelled out, since only macOS has them. */
#ifndef LS_IMAGE_MACHO_READER_H
#define LS_IMAGE_MACHO_READER_H

#include "scanner/image/reader.h"

enum { MACHO_LC_SEGMENT = 1, MACHO_LC_SYMTAB = 2, MACHO_LC_SEGMENT_64 = 25, MACHO_LC_UUID = 27 };
enum { MACHO_PROT_WRITE = 2, MACHO_PROT_EXECUTE = 4 };
enum {
    MACHO_S_ZEROFILL = 0x01,
    MACHO_S_NON_LAZY_SYMBOL_POINTERS = 0x06,
    MACHO_S_LAZY_SYMBOL_POINTERS = 0x07,
    MACHO_S_MOD_INIT_FUNC_POINTERS = 0x09,
    MACHO_S_MOD_TERM_FUNC_POINTERS = 0x0a,
    MACHO_S_GB_ZEROFILL = 0x0c,
    MACHO_S_INTERPOSING = 0x0d,
    MACHO_S_LAZY_DYLIB_SYMBOL_POINTERS = 0x10,
    MACHO_S_THREAD_LOCAL_REGULAR = 0x11,
    MACHO_S_THREAD_LOCAL_ZEROFILL = 0x12,
    MACHO_S_THREAD_LOCAL_VARIABLE_POINTERS = 0x14,
    MACHO_S_THREAD_LOCAL_INIT_FUNCTION_POINTERS = 0x15,
};
/* Names that fill all of their 16 bytes have no terminator in the file. */
enum { MACHO_NAME_SIZE = 16 };

struct ls_macho_segment {
    char name[MACHO_NAME_SIZE + 1];
    uint64_t address, size, offset, file_size;
    uint32_t max_protection, protection, flags;
    struct ls_image_table sections;
};

struct ls_macho_section {
    char name[MACHO_NAME_SIZE + 1], segment[MACHO_NAME_SIZE + 1];
    uint64_t address, size;
    uint32_t alignment_log;
    uint8_t type;
    bool has_code, zero_fill, thread_local_template;
};

/* __PAGEZERO only reserves addresses, and debug information has none. */
static inline bool ls_macho_is_mapped(const struct ls_macho_segment *segment)
{
    return segment->protection && segment->size;
}

extern const struct ls_image_reader ls_macho_reader;

/* macho_fat.c */
/* 0 if the file is not fat. */
uint32_t ls_fat_slice_count(struct ls_bytes file);
const char *ls_fat_slice(struct ls_bytes file, uint32_t index, struct ls_bytes *slice);

/* macho.c */
bool ls_is_macho(const uint8_t *magic);
const char *ls_macho_open(struct ls_image *image);
/* The body of the next load command of that type. `*position` starts at 0. */
bool ls_macho_next_command(const struct ls_image *image, uint32_t type, uint64_t *position,
                           struct ls_cursor *body);
bool ls_macho_next_segment_command(const struct ls_image *image, uint64_t *position,
                                   struct ls_macho_segment *segment);
struct ls_macho_section ls_macho_section(const struct ls_image *image,
                                         struct ls_image_table sections, uint64_t index);

/* macho_sections.c */
/* NULL if each segment's sections lie in it, in order. */
const char *ls_macho_check_sections(const struct ls_image *image);
bool ls_macho_next_segment(const struct ls_image *image, uint64_t *position,
                           struct ls_segment *segment);
bool ls_macho_read_section(const struct ls_image *image, const struct ls_segment *segment,
                           uint64_t index, struct ls_section *section, enum ls_contents *contents);

/* macho_symbols.c */
/* Notes which sections hold code and thread-locals: a symbol gives only its section's number. */
void ls_macho_index_sections(struct ls_image *image);
const char *ls_macho_find_symbols(const struct ls_image *image, struct ls_image_table *symbols,
                                  struct ls_bytes *names);
bool ls_macho_read_symbol(const struct ls_image *image, struct ls_cursor record,
                          struct ls_bytes names, struct ls_image_symbol *symbol);

#endif
