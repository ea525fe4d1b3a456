/* Mach-O's segments and sections, and which sections cannot hold a heap pointer. */
#include "scanner/image/macho_reader.h"

enum { SG_READ_ONLY = 0x10 };

static const char objc_list[] = "list of Objective-C classes, categories or protocols";
static const char objc_references[] = "references to what the Objective-C runtime's tables hold";
static const char objc_written[] = "written by the Objective-C runtime";

/* These names have their meaning only in the toolchain's own segments. */
static const struct known_section {
    const char *name;
    enum ls_contents contents;
    const char *reason;
} known_sections[] = {
    {"__data", LS_CONTENTS_PLAIN_DATA, NULL},
    {"__bss", LS_CONTENTS_PLAIN_DATA, NULL},
    {"__common", LS_CONTENTS_PLAIN_DATA, NULL},
    {"__objc_const", LS_CONTENTS_RUNTIME_DATA, objc_written},
    {"__objc_data", LS_CONTENTS_RUNTIME_DATA, objc_written},
    {"__objc_opt_rw", LS_CONTENTS_RUNTIME_DATA, objc_written},
    {"__objc_opt_ptrs", LS_CONTENTS_RUNTIME_DATA, objc_written},
    {"__cfstring", LS_CONTENTS_NO_POINTERS, "constant strings"},
    {"__auth_ptr", LS_CONTENTS_NO_POINTERS, LS_REASON_SYMBOL_SLOTS},
    {"__objc_classlist", LS_CONTENTS_NO_POINTERS, objc_list},
    {"__objc_nlclslist", LS_CONTENTS_NO_POINTERS, objc_list},
    {"__objc_catlist", LS_CONTENTS_NO_POINTERS, objc_list},
    {"__objc_nlcatlist", LS_CONTENTS_NO_POINTERS, objc_list},
    {"__objc_protolist", LS_CONTENTS_NO_POINTERS, objc_list},
    {"__objc_classrefs", LS_CONTENTS_NO_POINTERS, objc_references},
    {"__objc_superrefs", LS_CONTENTS_NO_POINTERS, objc_references},
    {"__objc_protorefs", LS_CONTENTS_NO_POINTERS, objc_references},
    {"__objc_selrefs", LS_CONTENTS_NO_POINTERS, objc_references},
    {"__objc_ivar", LS_CONTENTS_NO_POINTERS, "offsets of instance variables"},
    {"__objc_imageinfo", LS_CONTENTS_NO_POINTERS, "Objective-C flags"},
};

static ls_error check_segment(const struct ls_image *image, const struct ls_macho_segment *segment)
{
    uint64_t covered = segment->address;
    for (uint64_t i = 0; i < segment->sections.count; i++) {
        struct ls_macho_section section = ls_macho_section(image, segment->sections, i);
        if (!section.size)
            continue;
        if (!ls_lies_within(section.address, section.size, segment->address, segment->size))
            return "a section does not lie in its segment";
        /* An object file lists its zero-filled sections in their turn, but places them last. */
        if (section.address < covered && !image->unlinked)
            return LS_FLAW_OUT_OF_ORDER;
        covered = section.address + section.size;
    }
    return NULL;
}

const char *ls_macho_check_sections(const struct ls_image *image)
{
    ls_error error = NULL;
    struct ls_macho_segment segment;
    for (uint64_t at = 0; !error && ls_macho_next_segment_command(image, &at, &segment);)
        error = ls_macho_is_mapped(&segment) ? check_segment(image, &segment) : NULL;
    return error;
}

bool ls_macho_next_segment(const struct ls_image *image, uint64_t *position,
                           struct ls_segment *segment)
{
    struct ls_macho_segment command;
    if (!ls_macho_next_segment_command(image, position, &command))
        return false;
    *segment = (struct ls_segment){0};
    ls_copy_name(segment->name, sizeof segment->name, command.name);
    if (!image->flaw)
        segment->sections = command.sections;
    segment->holds_the_rest = image->unlinked || !ls_macho_is_mapped(&command);
    if (segment->holds_the_rest)
        return true;
    segment->start = command.address;
    segment->end = command.address + command.size;
    segment->executable = command.protection & MACHO_PROT_EXECUTE;
    /* The flag, not the name __DATA_CONST, is what makes dyld protect a segment. dyld keeps its
     * own state in __TPRO_CONST, and lifts the protection whenever it writes there. */
    bool sealed = command.flags & SG_READ_ONLY;
    segment->writable = (sealed ? command.max_protection : command.protection) & MACHO_PROT_WRITE;
    if (sealed && strcmp(command.name, "__TPRO_CONST") != 0) {
        segment->protected_start = segment->start;
        segment->protected_end = segment->end;
    }
    return true;
}

static const char *why_type_has_no_pointers(uint8_t type)
{
    switch (type) {
    case MACHO_S_NON_LAZY_SYMBOL_POINTERS:
    case MACHO_S_LAZY_SYMBOL_POINTERS:
    case MACHO_S_LAZY_DYLIB_SYMBOL_POINTERS:
    case MACHO_S_THREAD_LOCAL_VARIABLE_POINTERS:
    case MACHO_S_INTERPOSING:
        return LS_REASON_SYMBOL_SLOTS;
    case MACHO_S_MOD_INIT_FUNC_POINTERS:
    case MACHO_S_MOD_TERM_FUNC_POINTERS:
    case MACHO_S_THREAD_LOCAL_INIT_FUNCTION_POINTERS:
        return LS_REASON_CONSTRUCTORS;
    default:
        return NULL;
    }
}

static bool is_data_segment(const char *name)
{
    return strncmp(name, "__DATA", 6) == 0 || strncmp(name, "__AUTH", 6) == 0 ||
           strncmp(name, "__OBJC", 6) == 0;
}

static enum ls_contents classify(const struct ls_macho_section *header, const char **reason)
{
    *reason = why_type_has_no_pointers(header->type);
    if (*reason)
        return LS_CONTENTS_NO_POINTERS;
    if (!is_data_segment(header->segment))
        return LS_CONTENTS_UNKNOWN;
    /* Older linkers put constants here without asking for the segment to be protected. */
    if (strcmp(header->name, "__const") == 0 &&
        ls_is_either(header->segment, "__DATA_CONST", "__AUTH_CONST")) {
        *reason = "constants";
        return LS_CONTENTS_NO_POINTERS;
    }
    for (size_t i = 0; i < LS_COUNT_OF(known_sections); i++) {
        if (strcmp(header->name, known_sections[i].name) == 0) {
            *reason = known_sections[i].reason;
            return known_sections[i].contents;
        }
    }
    return LS_CONTENTS_UNKNOWN;
}

bool ls_macho_read_section(const struct ls_image *image, const struct ls_segment *segment,
                           uint64_t index, struct ls_section *section, enum ls_contents *contents)
{
    struct ls_macho_section header = ls_macho_section(image, segment->sections, index);
    ls_copy_name(section->name, sizeof section->name, header.name);
    section->address = header.address;
    section->size = header.size;
    section->zero_fill = header.zero_fill;
    section->thread_local_template = header.thread_local_template;
    *contents = classify(&header, &section->reason);
    if (image->unlinked) {
        /* One nameless segment holds everything; each section says where it is to go. */
        ls_copy_name(section->segment, sizeof section->segment, header.segment);
        section->executable = strcmp(header.segment, "__TEXT") == 0;
        section->takes_no_space = ls_is_either(header.segment, "__DWARF", "__LD");
        section->writable = !section->executable && !section->takes_no_space;
    } else {
        section->takes_no_space = segment->holds_the_rest;
    }
    if (section->takes_no_space) {
        section->reason = LS_REASON_NOT_LOADED;
        *contents = LS_CONTENTS_NO_POINTERS;
    }
    return true;
}
