#include "scanner/writers/frame_format.h"

#include <inttypes.h>
#include <string.h>

#include "scanner/names/function_names.h"
#include "scanner/writers/stack_text.h"

#define DEFAULT_FORMAT "    #%n %p %F %L"

struct line {
    struct ls_output *out;
    const struct ls_text_style *style;
    const struct ls_frame *frame;
    const struct ls_module *module; /* With an empty path if there is none. */
    const struct ls_symbol *symbol;
    unsigned number;
};

bool ls_frame_format_is_valid(const char *format)
{
    for (; (format = strchr(format, '%')); format += 2)
        if (!format[1] || !strchr("%npmobfqslcFSLM", format[1]))
            return false;
    return true;
}

static void write_source(const struct line *line)
{
    ls_write_path(line->out, line->symbol->file, line->style);
    if (line->symbol->line)
        ls_print(line->out, ":%" PRIu32, line->symbol->line);
}

static void write_build_id(const struct line *line, const char *before)
{
    if (!*line->module->build_id)
        return;
    ls_print(line->out, "%s(BuildId: ", before);
    ls_write_harmless(line->out, line->module->build_id);
    ls_write_text(line->out, ")");
}

static void write_module(const struct line *line, const char *path)
{
    ls_write_text(line->out, "(");
    ls_write_path(line->out, path, line->style);
    ls_print(line->out, "+0x%" PRIx64 ")", line->frame->offset);
    write_build_id(line, " ");
}

static void write_location(const struct line *line)
{
    if (*line->symbol->file)
        write_source(line);
    else if (*line->module->path)
        write_module(line, line->module->path);
    else
        ls_write_text(line->out, "(<unknown module>)");
}

/* Columns, and offsets in functions, are not known; LeakSanitizer then shows 0 too. */
static void write_field(const struct line *line, char letter)
{
    struct ls_output *out = line->out;
    uint64_t address = line->module->slide + line->frame->offset;
    switch (letter) {
    case 'n':
        ls_print(out, "%u", line->number);
        break;
    case 'p':
    case 'o':
    case 'q':
        ls_print(out, "0x%" PRIx64,
                 letter == 'q' ? 0 : (letter == 'p' ? address : line->frame->offset));
        break;
    case 'm':
        ls_write_path(out, line->module->path, line->style);
        break;
    case 'b':
        write_build_id(line, "");
        break;
    case 'F':
    case 'f':
        ls_write_text(out, letter == 'F' && *line->symbol->function ? "in " : "");
        ls_write_harmless(out, line->symbol->function);
        break;
    case 's':
        ls_write_path(out, line->symbol->file, line->style);
        break;
    case 'l':
    case 'c':
        ls_print(out, "%" PRIu32, letter == 'l' ? line->symbol->line : 0);
        break;
    case 'S':
        write_source(line);
        break;
    case 'L':
        write_location(line);
        break;
    case 'M':
        if (*line->module->path)
            write_module(line, ls_file_name(line->module->path));
        else
            ls_print(out, "(0x%" PRIx64 ")", address);
        break;
    default:
        ls_write(out, &letter, 1);
    }
}

void ls_write_formatted_frame(struct ls_output *out, const char *format,
                              const struct ls_report *report, const struct ls_frame *frame,
                              uint32_t symbol, unsigned number, const struct ls_text_style *style)
{
    static const struct ls_module no_module = {.path = "", .build_id = ""};
    struct line line = {out,
                        style,
                        frame,
                        frame->module == LS_NONE ? &no_module
                                                 : &report->modules.items[frame->module],
                        ls_symbol_of(frame, symbol),
                        number};
    for (format = strcmp(format, "DEFAULT") ? format : DEFAULT_FORMAT; *format; format++) {
        if (*format == '%' && format[1])
            write_field(&line, *++format);
        else
            ls_write(out, format, 1);
    }
}

void ls_write_dedup_token(struct ls_output *out, const struct ls_report *report,
                          const struct ls_stack *stack, const struct ls_text_style *style)
{
    if (!style->dedup_frames)
        return;
    ls_write_text(out, "DEDUP_TOKEN: ");
    uint32_t written = 0;
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct ls_frame *frame = &report->frames.items[stack->frames[depth]];
        for (uint32_t at = 0; at < ls_max(frame->symbol_count, 1) && written < style->dedup_frames;
             at++) {
            ls_write_text(out, written++ ? "--" : "");
            ls_write_harmless(out, ls_symbol_of(frame, at)->function);
        }
    }
    ls_write_text(out, "\n");
}
