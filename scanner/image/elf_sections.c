/* ELF's segments and sections, and which sections cannot hold a heap pointer. */
#include "scanner/image/elf_reader.h"

static bool is_mapped(const struct ls_elf_section *section)
{
    return section->type != ELF_SHT_NULL && (section->flags & ELF_SHF_ALLOC);
}

/* .tbss has an address, but the sections that follow it have the same one. */
static bool takes_space(const struct ls_elf_section *section)
{
    return is_mapped(section) &&
           !(section->type == ELF_SHT_NOBITS && (section->flags & ELF_SHF_TLS));
}

static bool starts_in(const struct ls_elf_section *section, uint64_t start, uint64_t end)
{
    /* What takes no space may stand at the very end. */
    bool at_end = section->address == end && (!takes_space(section) || !section->size);
    return is_mapped(section) && section->address >= start && (section->address < end || at_end);
}

static bool is_sortable(const struct ls_image *image)
{
    return image->elf.sections.count <= LS_COUNT_OF(image->elf.order);
}

static uint64_t sort_key(const struct ls_image *image, uint64_t index)
{
    struct ls_elf_section section = ls_elf_section(image, index);
    return is_mapped(&section) ? section.address : UINT64_MAX;
}

/* By insertion, which is stable, and linear in the usual case. */
void ls_elf_sort_sections(struct ls_image *image)
{
    uint8_t *order = image->elf.order;
    for (uint64_t i = 0; is_sortable(image) && i < image->elf.sections.count; i++) {
        uint64_t key = sort_key(image, i), at = i;
        for (; at > 0 && sort_key(image, order[at - 1]) > key; at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
}

static struct ls_elf_section section_in_order(const struct ls_image *image, uint64_t position)
{
    return ls_elf_section(image, is_sortable(image) ? image->elf.order[position] : position);
}

/* Adds the number of sections that take space in the segment to `*placed`. */
static ls_error check_segment(const struct ls_image *image, struct ls_elf_program load,
                              uint64_t *placed)
{
    uint64_t covered = load.address;
    for (uint64_t i = 0; i < image->elf.sections.count; i++) {
        struct ls_elf_section section = section_in_order(image, i);
        if (!takes_space(&section) || !section.size ||
            !starts_in(&section, load.address, load.address + load.size))
            continue;
        if (!ls_lies_within(section.address, section.size, load.address, load.size))
            return "a section ends past the end of its segment";
        if (section.address < covered)
            return LS_FLAW_OUT_OF_ORDER;
        if (section.type != ELF_SHT_NOBITS &&
            section.offset - load.offset != section.address - load.address)
            return "a section's address does not match its place in the file";
        covered = section.address + section.size;
        ++*placed;
    }
    return NULL;
}

static bool agrees_with_program(const struct ls_image *image, const struct ls_elf_section *section,
                                uint32_t type)
{
    struct ls_elf_program program = ls_elf_find_program(image, type);
    return ls_lies_within(section->address, section->size, program.address, program.size);
}

const char *ls_elf_check_sections(const struct ls_image *image)
{
    uint64_t to_place = 0, placed = 0;
    for (uint64_t i = 0; i < image->elf.sections.count; i++) {
        struct ls_elf_section section = ls_elf_section(image, i);
        if (section.type == ELF_SHT_NULL)
            continue;
        if (!ls_string_at(image->elf.section_names, section.name))
            return "a section's name lies outside the table of names";
        if (section.type != ELF_SHT_NOBITS && section.size &&
            !ls_lies_within(section.offset, section.size, 0, image->bytes.size))
            return "truncated: a section ends past the end of the file";
        if (image->unlinked || !takes_space(&section) || !section.size)
            continue;
        if (((section.flags & ELF_SHF_TLS) && !agrees_with_program(image, &section, ELF_PT_TLS)) ||
            (section.type == ELF_SHT_DYNAMIC &&
             !agrees_with_program(image, &section, ELF_PT_DYNAMIC)))
            return "a section's type contradicts the program headers";
        to_place++;
    }
    for (uint64_t i = 0; i < image->elf.programs.count; i++) {
        struct ls_elf_program load = ls_elf_program(image, i);
        ls_error error = load.type == ELF_PT_LOAD ? check_segment(image, load, &placed) : NULL;
        if (error)
            return error;
    }
    return placed == to_place ? NULL : "a section does not lie in exactly one segment";
}

bool ls_elf_next_segment(const struct ls_image *image, uint64_t *position,
                         struct ls_segment *segment)
{
    *segment = (struct ls_segment){0};
    if (!image->flaw)
        segment->sections = image->elf.sections;
    while (*position < image->elf.programs.count) {
        struct ls_elf_program load = ls_elf_program(image, (*position)++);
        if (load.type != ELF_PT_LOAD)
            continue;
        ls_copy_name(segment->name, sizeof segment->name, "LOAD");
        segment->start = load.address;
        segment->end = load.address + load.size;
        segment->protected_start = image->elf.relro_start;
        segment->protected_end = image->elf.relro_end;
        segment->writable = load.flags & ELF_PF_W;
        segment->executable = load.flags & ELF_PF_X;
        return true;
    }
    segment->holds_the_rest = true;
    return (*position)++ == image->elf.programs.count;
}

static const char *why_no_pointers(const struct ls_elf_section *section, const char *name)
{
    if (!is_mapped(section))
        return LS_REASON_NOT_LOADED;
    if (section->flags & ELF_SHF_TLS)
        return "thread-local template; each thread's copy is scanned";
    if (section->type == ELF_SHT_DYNAMIC)
        return "the loader's table";
    if ((section->type >= ELF_SHT_INIT_ARRAY && section->type <= ELF_SHT_PREINIT_ARRAY) ||
        ls_is_either(name, ".ctors", ".dtors"))
        return LS_REASON_CONSTRUCTORS;
    if (section->type == ELF_SHT_PROGBITS && ls_is_either(name, ".got", ".got.plt"))
        return LS_REASON_SYMBOL_SLOTS;
    return NULL;
}

bool ls_elf_read_section(const struct ls_image *image, const struct ls_segment *segment,
                         uint64_t index, struct ls_section *section, enum ls_contents *contents)
{
    struct ls_elf_section header = section_in_order(image, index);
    if (segment->holds_the_rest) {
        if (header.type == ELF_SHT_NULL || (is_mapped(&header) && !image->unlinked))
            return false;
        section->writable = is_mapped(&header) && (header.flags & ELF_SHF_WRITE);
        section->executable = header.flags & ELF_SHF_EXECINSTR;
    } else if (!starts_in(&header, segment->start, segment->end)) {
        return false;
    }
    const char *name = ls_string_at(image->elf.section_names, header.name);
    ls_copy_name(section->name, sizeof section->name, name ? name : "");
    section->address = header.address;
    section->size = header.size;
    section->zero_fill = header.type == ELF_SHT_NOBITS;
    section->thread_local_template = header.flags & ELF_SHF_TLS;
    section->takes_no_space = !takes_space(&header);
    section->reason = why_no_pointers(&header, section->name);
    if (section->reason)
        *contents = LS_CONTENTS_NO_POINTERS;
    else if (ls_is_either(section->name, ".data", ".bss"))
        *contents = LS_CONTENTS_PLAIN_DATA;
    else
        *contents = LS_CONTENTS_UNKNOWN;
    return true;
}
