/* Opens an ELF image: its header, its program headers and what they lead to. */
#include "scanner/image/elf_reader.h"

enum { SMALLEST_PAGE = 4096, LARGEST_PAGE = 65536 };
enum { ET_REL = 1, ET_DYN = 3, EM_386 = 3, EM_ARM = 40, EM_X86_64 = 62, EM_AARCH64 = 183 };
enum { NT_GNU_BUILD_ID = 3, SHN_XINDEX = 0xffff };
/* Far more than any linker writes. It bounds the work of matching sections to segments. */
enum { MAX_PROGRAM_HEADERS = 1024 };

struct header {
    uint16_t type, machine;
    uint64_t programs_at, sections_at;
    uint16_t program_size, program_count, section_size, section_count, names_index;
};

static unsigned program_header_size(const struct ls_image *image)
{
    return image->word_size == 8 ? 56 : 32;
}

static const char *cpu_name(uint16_t machine)
{
    switch (machine) {
    case EM_386:
        return "i386";
    case EM_ARM:
        return "arm";
    case EM_X86_64:
        return "x86_64";
    case EM_AARCH64:
        return "aarch64";
    default:
        return "unknown";
    }
}

static ls_error read_header(struct ls_image *image, struct header *header)
{
    static const char cut[] = "truncated: the ELF header is incomplete";
    struct ls_cursor in = ls_cursor_over(image->bytes.data, image->bytes.size);
    const uint8_t *identity = ls_cursor_take(&in, 16);
    if (!identity)
        return cut;
    if (identity[4] != 1 && identity[4] != 2)
        return "the ELF header is for neither 32 nor 64 bits";
    if (identity[5] != 1)
        return "only little-endian ELF files can be read";
    image->word_size = identity[4] * 4U;
    header->type = ls_cursor_u16(&in);
    header->machine = ls_cursor_u16(&in);
    ls_cursor_take(&in, 4 + image->word_size); /* Version and entry point. */
    header->programs_at = ls_image_word(image, &in);
    header->sections_at = ls_image_word(image, &in);
    ls_cursor_take(&in, 6); /* Flags and this header's size. */
    header->program_size = ls_cursor_u16(&in);
    header->program_count = ls_cursor_u16(&in);
    header->section_size = ls_cursor_u16(&in);
    header->section_count = ls_cursor_u16(&in);
    header->names_index = ls_cursor_u16(&in);
    if (in.overran)
        return cut;
    if (header->type < ET_REL || header->type > ET_DYN)
        return "this ELF file is not a program, a library or an object file";
    if (header->program_count && header->program_size != program_header_size(image))
        return "the program headers have the wrong size";
    image->unlinked = header->type == ET_REL;
    image->cpu = cpu_name(header->machine);
    return NULL;
}

struct ls_elf_program ls_elf_find_program(const struct ls_image *image, uint32_t type)
{
    for (uint64_t i = image->elf.programs.count; i-- > 0;) {
        struct ls_elf_program program = ls_elf_program(image, i);
        if (program.type == type)
            return program;
    }
    return (struct ls_elf_program){0};
}

struct ls_bytes ls_elf_bytes_from(const struct ls_image *image, uint64_t address)
{
    for (uint64_t i = 0; i < image->elf.programs.count; i++) {
        struct ls_elf_program load = ls_elf_program(image, i);
        if (load.type != ELF_PT_LOAD || !(load.flags & ELF_PF_R) ||
            !ls_lies_within(address, 1, load.address, load.file_size))
            continue;
        uint64_t skipped = address - load.address;
        const uint8_t *data = image->loaded ? (const uint8_t *)(uintptr_t)(address + image->slide)
                                            : image->bytes.data + load.offset + skipped;
        return (struct ls_bytes){data, load.file_size - skipped};
    }
    return (struct ls_bytes){0};
}

/* Only what is mapped counts, so that a file and its loaded image give the same answer. */
static struct ls_bytes contents_of(const struct ls_image *image, struct ls_elf_program program)
{
    struct ls_bytes contents = ls_elf_bytes_from(image, program.address);
    contents.size = ls_min(contents.size, program.file_size);
    return contents;
}

static void read_build_id(struct ls_image *image, struct ls_elf_program notes)
{
    struct ls_bytes contents = contents_of(image, notes);
    struct ls_cursor in = ls_cursor_over(contents.data, contents.size);
    uint64_t padding_mask = notes.alignment == 8 ? 7 : 3;
    while (ls_cursor_left(&in)) {
        uint64_t name_size = ls_cursor_u32(&in), size = ls_cursor_u32(&in);
        uint32_t type = ls_cursor_u32(&in);
        const uint8_t *name = ls_cursor_take(&in, name_size);
        ls_cursor_take(&in, -(12 + name_size) & padding_mask);
        const uint8_t *value = ls_cursor_take(&in, size);
        if (!name || !value || in.overran)
            return;
        if (type == NT_GNU_BUILD_ID && name_size == 4 && memcmp(name, "GNU", 4) == 0) {
            image->build_id_size = ls_min(size, LS_BUILD_ID_MAX);
            memcpy(image->build_id, value, image->build_id_size);
            return;
        }
        ls_cursor_take(&in, -size & padding_mask);
    }
}

static ls_error check_segments(const struct ls_image *image)
{
    if (image->elf.programs.count > MAX_PROGRAM_HEADERS)
        return "there are too many program headers";
    bool found = false;
    for (uint64_t i = 0; i < image->elf.programs.count; i++) {
        struct ls_elf_program load = ls_elf_program(image, i);
        if (load.type != ELF_PT_LOAD)
            continue;
        if (load.size > UINT64_MAX - load.address || load.file_size > load.size)
            return "a segment has an impossible size";
        if (!image->loaded && load.file_size &&
            !ls_lies_within(load.offset, load.file_size, 0, image->bytes.size))
            return "truncated: a segment ends past the end of the file";
        found = true;
    }
    return found || image->unlinked ? NULL : "there is no segment to load";
}

/* The loader rounds RELRO's end down to a page, and what lies beyond stays writable. Only x86 has
 * one page size; elsewhere assume the largest that the image can be loaded with. */
static void find_relro(struct ls_image *image, bool small_pages)
{
    struct ls_elf_program relro = ls_elf_find_program(image, ELF_PT_GNU_RELRO);
    uint64_t alignment = ls_elf_find_program(image, ELF_PT_LOAD).alignment;
    uint64_t page = SMALLEST_PAGE;
    while (!small_pages && page < ls_min(alignment, LARGEST_PAGE))
        page *= 2;
    uint64_t end = ls_align_down(relro.address + relro.size, page);
    if (end > relro.address) {
        image->elf.relro_start = relro.address;
        image->elf.relro_end = end;
    }
}

static ls_error read_programs(struct ls_image *image, uint16_t machine)
{
    ls_error error = check_segments(image);
    if (error)
        return error;
    find_relro(image, machine == EM_X86_64 || machine == EM_386);
    for (uint64_t i = 0; i < image->elf.programs.count && !image->build_id_size; i++) {
        struct ls_elf_program program = ls_elf_program(image, i);
        if (program.type == ELF_PT_NOTE)
            read_build_id(image, program);
    }
    return NULL;
}

static const char *find_sections(struct ls_image *image, const struct header *header)
{
    static const char cut[] = "truncated: the section headers end past the end of the file";
    struct ls_image_table *table = &image->elf.sections;
    if (!header->sections_at)
        return NULL;
    if (header->section_size != (image->word_size == 8 ? 64 : 40))
        return "the section headers have the wrong size";
    if (!ls_bytes_table(image->bytes, header->sections_at, 1, header->section_size, table))
        return cut;
    /* Numbers too large for the file's header are kept in the first section's. */
    struct ls_elf_section first = ls_elf_section(image, 0);
    uint64_t count = header->section_count ? header->section_count : first.size;
    uint64_t names_index = header->names_index == SHN_XINDEX ? first.link : header->names_index;
    table->count = 0;
    if (!ls_bytes_table(image->bytes, header->sections_at, count, header->section_size, table))
        return cut;
    if (!count)
        return NULL;
    if (names_index >= count)
        return "the table of section names is missing";
    struct ls_elf_section names = ls_elf_section(image, names_index);
    if (!ls_bytes_part(image->bytes, names.offset, names.size, &image->elf.section_names))
        return "truncated: the section names end past the end of the file";
    image->elf.section_names = ls_string_table(image->elf.section_names);
    ls_elf_sort_sections(image);
    return ls_elf_check_sections(image);
}

const char *ls_elf_open_file(struct ls_image *image)
{
    struct header header;
    ls_error error = read_header(image, &header);
    if (error)
        return error;
    if (!image->unlinked && !ls_bytes_table(image->bytes, header.programs_at, header.program_count,
                                            header.program_size, &image->elf.programs))
        return "truncated: the program headers end past the end of the file";
    error = read_programs(image, header.machine);
    if (error)
        return error;
    image->flaw = find_sections(image, &header);
    return image->unlinked ? image->flaw : NULL;
}

const char *ls_elf_open_loaded(struct ls_image *image)
{
    struct header header;
    image->bytes.size = 64;
    ls_error error = read_header(image, &header);
    if (error)
        return error;
    /* Further on, a file offset no longer says where something is mapped. */
    if (header.programs_at >= SMALLEST_PAGE)
        return "the program headers do not follow the ELF header";
    image->bytes.size = header.programs_at + (size_t)header.program_count * header.program_size;
    image->elf.programs = (struct ls_image_table){image->bytes.data + header.programs_at,
                                                  header.program_count, header.program_size};
    return read_programs(image, header.machine);
}

ls_error ls_image_open_program_headers(struct ls_image *image, const void *headers, size_t count,
                                       uintptr_t slide)
{
    *image = (struct ls_image){
        .loaded = true, .slide = slide, .cpu = cpu_name(0), .word_size = sizeof(void *)};
    image->elf.programs = (struct ls_image_table){headers, count, program_header_size(image)};
    image->bytes = (struct ls_bytes){headers, count * program_header_size(image)};
    return read_programs(image, 0);
}

/* The unwind index lists where every function starts, so it tells most builds apart. */
static bool same_unwind_index(const struct ls_image *file, const struct ls_image *loaded)
{
    enum { ENOUGH = 65536 };
    struct ls_bytes ours = contents_of(file, ls_elf_find_program(file, ELF_PT_GNU_EH_FRAME));
    struct ls_bytes theirs = contents_of(loaded, ls_elf_find_program(loaded, ELF_PT_GNU_EH_FRAME));
    return ours.size == theirs.size &&
           (!ours.size || memcmp(ours.data, theirs.data, ls_min(ours.size, ENOUGH)) == 0);
}

static bool same_build(const struct ls_image *file, const struct ls_image *loaded)
{
    if (file->elf.programs.count != loaded->elf.programs.count)
        return false;
    /* Tools that edit a linked file keep its build id, so the layout is compared as well. */
    for (uint64_t i = 0; i < file->elf.programs.count; i++) {
        struct ls_elf_program ours = ls_elf_program(file, i), theirs = ls_elf_program(loaded, i);
        if (ours.type != theirs.type || ours.flags != theirs.flags ||
            ours.address != theirs.address || ours.size != theirs.size)
            return false;
    }
    return file->build_id_size || same_unwind_index(file, loaded);
}

static struct ls_image_layout read_layout(const struct ls_image *image)
{
    struct ls_image_layout layout = {0};
    for (uint64_t i = 0; i < image->elf.programs.count; i++) {
        struct ls_elf_program program = ls_elf_program(image, i);
        if (program.type == ELF_PT_LOAD && program.size) {
            ls_widen_span(&layout.span, program.address, program.size);
        } else if (program.type == ELF_PT_TLS) {
            layout.tls_size = program.size;
            layout.tls_alignment = program.alignment;
        } else if (program.type == ELF_PT_GNU_EH_FRAME) {
            layout.unwind_header = program.address;
            layout.unwind_header_size = program.size;
        }
    }
    return layout;
}

const struct ls_image_reader ls_elf_reader = {
    .next_segment = ls_elf_next_segment,
    .read_section = ls_elf_read_section,
    .same_build = same_build,
    .layout = read_layout,
    .find_symbols = ls_elf_find_symbols,
    .read_symbol = ls_elf_read_symbol,
};
