/* Opens a Mach-O image: its header and its load commands, which are the same in file and memory. */
#include "scanner/image/macho_reader.h"

#define MH_MAGIC 0xfeedfaceU
#define MH_MAGIC_64 0xfeedfacfU
#define MH_DYLIB_IN_CACHE 0x80000000U
#define S_ATTR_INSTRUCTIONS 0x80000400U /* Pure, or some. */

enum { MH_OBJECT = 1, UUID_SIZE = 16, COMMAND_HEADER_SIZE = 8 };

static bool is_magic(uint32_t magic)
{
    return magic == MH_MAGIC || magic == MH_MAGIC_64;
}

bool ls_is_macho(const uint8_t *magic)
{
    uint32_t value;
    memcpy(&value, magic, sizeof value);
    return is_magic(value) || is_magic(__builtin_bswap32(value));
}

static const char *cpu_name(uint32_t type, uint32_t subtype)
{
    enum { X86 = 7, ARM = 12, ABI64 = 0x1000000, HASWELL = 8, POINTER_AUTHENTICATION = 2 };
    subtype &= 0xffffff; /* The rest are capability bits. */
    switch (type) {
    case X86:
        return "i386";
    case X86 | ABI64:
        return subtype == HASWELL ? "x86_64h" : "x86_64";
    case ARM:
        return "arm";
    case ARM | ABI64:
        return subtype == POINTER_AUTHENTICATION ? "arm64e" : "arm64";
    default:
        return "unknown";
    }
}

static uint32_t segment_command_type(const struct ls_image *image)
{
    return image->word_size == 8 ? MACHO_LC_SEGMENT_64 : MACHO_LC_SEGMENT;
}

/* False if the command does not fit. */
static bool take_command(struct ls_cursor *in, uint32_t *type, struct ls_cursor *body)
{
    *type = ls_cursor_u32(in);
    uint64_t size = ls_cursor_u32(in) - (uint64_t)COMMAND_HEADER_SIZE;
    const uint8_t *data = ls_cursor_take(in, size);
    *body = ls_cursor_over(data, data ? size : 0);
    return !in->overran;
}

bool ls_macho_next_command(const struct ls_image *image, uint32_t type, uint64_t *position,
                           struct ls_cursor *body)
{
    struct ls_bytes commands = image->macho.commands;
    struct ls_cursor in = ls_cursor_over(commands.data, commands.size);
    ls_cursor_take(&in, *position);
    for (uint32_t found; take_command(&in, &found, body);) {
        *position = commands.size - ls_cursor_left(&in);
        if (found == type)
            return true;
    }
    return false;
}

static void read_name(struct ls_cursor *in, char name[MACHO_NAME_SIZE + 1])
{
    const uint8_t *bytes = ls_cursor_take(in, MACHO_NAME_SIZE);
    ls_copy_name(name, MACHO_NAME_SIZE + 1, bytes ? (const char *)bytes : "");
}

/* False if the command is too short for what it declares. */
static bool read_segment(const struct ls_image *image, struct ls_cursor in,
                         struct ls_macho_segment *segment)
{
    read_name(&in, segment->name);
    segment->address = ls_image_word(image, &in);
    segment->size = ls_image_word(image, &in);
    segment->offset = ls_image_word(image, &in);
    segment->file_size = ls_image_word(image, &in);
    segment->max_protection = ls_cursor_u32(&in);
    segment->protection = ls_cursor_u32(&in);
    uint32_t count = ls_cursor_u32(&in);
    segment->flags = ls_cursor_u32(&in);
    struct ls_bytes rest = {in.at, ls_cursor_left(&in)};
    return !in.overran &&
           ls_bytes_table(rest, 0, count, image->word_size == 8 ? 80 : 68, &segment->sections);
}

bool ls_macho_next_segment_command(const struct ls_image *image, uint64_t *position,
                                   struct ls_macho_segment *segment)
{
    struct ls_cursor body;
    return ls_macho_next_command(image, segment_command_type(image), position, &body) &&
           read_segment(image, body, segment);
}

struct ls_macho_section ls_macho_section(const struct ls_image *image,
                                         struct ls_image_table sections, uint64_t index)
{
    struct ls_cursor in = ls_image_record(sections, index);
    struct ls_macho_section section = {0};
    read_name(&in, section.name);
    read_name(&in, section.segment);
    section.address = ls_image_word(image, &in);
    section.size = ls_image_word(image, &in);
    ls_cursor_u32(&in); /* The offset in the file. */
    section.alignment_log = ls_cursor_u32(&in);
    ls_cursor_take(&in, 8); /* Relocations. */
    uint32_t flags = ls_cursor_u32(&in);
    section.type = flags & 0xff;
    section.has_code = flags & S_ATTR_INSTRUCTIONS;
    section.zero_fill = section.type == MACHO_S_ZEROFILL || section.type == MACHO_S_GB_ZEROFILL ||
                        section.type == MACHO_S_THREAD_LOCAL_ZEROFILL;
    section.thread_local_template = section.type == MACHO_S_THREAD_LOCAL_REGULAR ||
                                    section.type == MACHO_S_THREAD_LOCAL_ZEROFILL;
    return section;
}

static ls_error check_segment(const struct ls_image *image, struct ls_cursor body)
{
    struct ls_macho_segment segment;
    if (!read_segment(image, body, &segment))
        return "a segment's command is too short for its sections";
    if (segment.size > UINT64_MAX - segment.address ||
        (ls_macho_is_mapped(&segment) && segment.file_size > segment.size))
        return "a segment has an impossible size";
    /* In the shared cache, offsets count from the start of the cache. */
    if (!image->loaded && !image->macho.in_shared_cache && segment.file_size &&
        !ls_lies_within(segment.offset, segment.file_size, 0, image->bytes.size))
        return "truncated: a segment ends past the end of the file";
    return NULL;
}

static ls_error check_commands(struct ls_image *image, uint32_t count)
{
    struct ls_bytes *commands = &image->macho.commands;
    struct ls_cursor in = ls_cursor_over(commands->data, commands->size), body;
    bool has_segment = false;
    for (uint32_t type; count > 0; count--) {
        if (!take_command(&in, &type, &body))
            return "a load command does not fit in the space for the commands";
        if (type == MACHO_LC_UUID && ls_cursor_left(&body) >= UUID_SIZE) {
            memcpy(image->build_id, body.at, UUID_SIZE);
            image->build_id_size = UUID_SIZE;
        }
        if (type != segment_command_type(image))
            continue;
        has_segment = true;
        ls_error error = check_segment(image, body);
        if (error)
            return error;
    }
    /* What follows the counted commands was not checked, so later walks must not see it. */
    commands->size -= ls_cursor_left(&in);
    return has_segment ? NULL : "there is no segment to load";
}

const char *ls_macho_open(struct ls_image *image)
{
    enum { LONGEST_HEADER = 32 };
    image->format = LS_IMAGE_MACHO;
    struct ls_cursor in =
        ls_cursor_over(image->bytes.data, image->loaded ? LONGEST_HEADER : image->bytes.size);
    uint32_t magic = ls_cursor_u32(&in), cpu = ls_cursor_u32(&in), subtype = ls_cursor_u32(&in);
    uint32_t type = ls_cursor_u32(&in), count = ls_cursor_u32(&in), size = ls_cursor_u32(&in);
    uint32_t flags = ls_cursor_u32(&in);
    if (!is_magic(magic))
        return "only little-endian Mach-O files can be read";
    if (in.overran)
        return "truncated: the Mach-O header is incomplete";
    image->word_size = magic == MH_MAGIC_64 ? 8 : 4;
    image->cpu = cpu_name(cpu, subtype);
    image->unlinked = type == MH_OBJECT;
    image->macho.in_shared_cache = flags & MH_DYLIB_IN_CACHE;
    size_t header_size = 24 + image->word_size;
    if (image->loaded)
        image->bytes.size = header_size + size;
    if (!ls_bytes_part(image->bytes, header_size, size, &image->macho.commands))
        return "truncated: the load commands end past the end of the file";
    ls_error error = check_commands(image, count);
    if (error)
        return error;
    ls_macho_index_sections(image);
    image->flaw = ls_macho_check_sections(image);
    return image->unlinked ? image->flaw : NULL;
}

/* The shared cache moves an image's segments and keeps its UUID, so the layout counts too. */
static bool same_build(const struct ls_image *file, const struct ls_image *loaded)
{
    struct ls_bytes ours = file->macho.commands, theirs = loaded->macho.commands;
    return ours.size == theirs.size && memcmp(ours.data, theirs.data, ours.size) == 0;
}

static void add_section_to_layout(const struct ls_image *image, struct ls_macho_section section,
                                  struct ls_image_layout *layout)
{
    if (section.thread_local_template) {
        /* dyld copies everything from the first such section to the end of the last. */
        layout->tls_size = section.address + section.size - image->macho.tls_start;
        layout->tls_alignment = ls_max(layout->tls_alignment, 1ULL << (section.alignment_log & 63));
    } else if (strcmp(section.name, "__unwind_info") == 0) {
        layout->unwind_header = section.address;
        layout->unwind_header_size = section.size;
    }
}

static struct ls_image_layout read_layout(const struct ls_image *image)
{
    struct ls_image_layout layout = {0};
    struct ls_macho_segment segment;
    for (uint64_t at = 0; ls_macho_next_segment_command(image, &at, &segment);) {
        if (!ls_macho_is_mapped(&segment))
            continue;
        if (!image->macho.in_shared_cache || strcmp(segment.name, "__TEXT") == 0)
            ls_widen_span(&layout.span, segment.address, segment.size);
        for (uint64_t i = 0; i < segment.sections.count; i++)
            add_section_to_layout(image, ls_macho_section(image, segment.sections, i), &layout);
    }
    return layout;
}

const struct ls_image_reader ls_macho_reader = {
    .next_segment = ls_macho_next_segment,
    .read_section = ls_macho_read_section,
    .same_build = same_build,
    .layout = read_layout,
    .find_symbols = ls_macho_find_symbols,
    .read_symbol = ls_macho_read_symbol,
};
