/* `leakscan sections`: what a check scans of a binary, and why. */
#include <string.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/cli/subcommands.h"
#include "scanner/base/file.h"
#include "scanner/image/image.h"

enum { NAME_COLUMN = 24, ESCAPE_SIZE = 4 };

/* A name stays one word of plain text, whatever bytes the file has in it. */
static void write_word(struct ls_output *out, const char *word, int width)
{
    for (; *word; word++) {
        unsigned char byte = *word;
        bool plain = byte > ' ' && byte < 0x7f && byte != '\\';
        ls_print(out, plain ? "%c" : "\\x%02x", byte);
        width -= plain ? 1 : ESCAPE_SIZE;
    }
    ls_print(out, "%*s", width > 0 ? width : 0, "");
}

static void write_section(struct ls_output *out, const struct ls_image *image,
                          const struct ls_section *section)
{
    write_word(out, *section->name ? section->name : "(unnamed)", NAME_COLUMN);
    ls_print(out, " %10llu  %s  %s", (unsigned long long)section->size,
             section->scan ? "scan" : "skip", section->reason);
    /* Mach-O uses one section name in several segments. */
    if (image->format == LS_IMAGE_MACHO) {
        ls_write_text(out, " [");
        write_word(out, section->segment, 0);
        ls_write_text(out, "]");
    }
    ls_write_text(out, "\n");
}

static void write_image(struct ls_output *out, const struct ls_image *image, bool minimal)
{
    struct ls_section_walk walk = {.image = image, .minimal = minimal};
    unsigned long long scanned = 0, writable = 0;
    for (struct ls_section section; ls_section_next(&walk, &section);) {
        write_section(out, image, &section);
        if (!section.writable || section.takes_no_space)
            continue;
        writable += section.size;
        scanned += section.scan ? section.size : 0;
    }
    double saved = writable > scanned ? (double)(writable - scanned) / (double)writable : 0;
    unsigned tenths = (unsigned)(2000 * saved + 1) / 2;
    ls_print(out, "%llu byte(s) scanned of %llu byte(s) writable: %u.%u%% saved\n", scanned,
             writable, tenths / 10, tenths % 10);
}

static ls_error show_slice(struct ls_output *out, const char *path, struct ls_bytes file,
                           uint32_t index, bool minimal, struct ls_arena *arena)
{
    struct ls_image image;
    ls_error error = ls_image_open_slice(&image, file, index);
    uint32_t count = ls_image_slice_count(file);
    if (error && count > 1)
        return ls_arena_format(arena, "%s, slice %u: %s", path, index + 1, error);
    if (error)
        return ls_arena_format(arena, "%s: %s", path, error);
    if (count > 1)
        ls_print(out, "%s%s:\n", index ? "\n" : "", image.cpu);
    write_image(out, &image, minimal);
    ls_output_flush(out);
    return image.flaw
               ? ls_arena_format(arena, "%s: %s; a check would go by segments", path, image.flaw)
               : NULL;
}

static int run_sections(const struct ls_arguments *arguments)
{
    const char *path = arguments->operands.items[0];
    struct ls_bytes file;
    ls_error error = ls_file_map(path, &file);
    if (error)
        return ls_fail("cannot read %s: %s", path, error);
    struct ls_output out;
    ls_output_to_fd(&out, STDOUT_FILENO);
    int status = 0;
    /* One bad slice does not keep the others from being shown. */
    for (uint32_t i = 0; i < ls_image_slice_count(file); i++) {
        error = show_slice(&out, path, file, i, ls_flag_value(arguments, "minimal") != NULL,
                           arguments->arena);
        if (error)
            status = ls_fail("%s", error);
    }
    ls_file_unmap(&file);
    return status ? status : ls_finish_output(&out);
}

static const struct ls_flag flags[] = {
    {.name = "minimal", .help = "Choose only the plain data sections, which risks false leaks."},
    {0},
};

const struct ls_subcommand ls_sections_subcommand = {
    .name = "sections",
    .operands = "BINARY",
    .summary = "Show which sections of an ELF or Mach-O file are scanned, and why.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_sections,
};
