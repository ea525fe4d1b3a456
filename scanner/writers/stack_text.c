#include "scanner/writers/stack_text.h"

#include <inttypes.h>
#include <string.h>

#include "scanner/text/utf8.h"
#include "scanner/writers/frame_format.h"
#include "scanner/writers/terminal_stack.h"

static bool is_control(uint32_t character)
{
    bool reorders_or_breaks_a_line = (character >= 0x2028 && character <= 0x202e) ||
                                     (character >= 0x2066 && character <= 0x2069);
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || reorders_or_breaks_a_line;
}

/* CTest counts a defect for every line that has "Direct leak of" or "Indirect leak of" in it. */
static bool is_space_of_a_record_head(const char *text, const char *at)
{
    return *at == ' ' && at - text >= 5 && !strncmp(at - 5, "irect leak", 10);
}

void ls_write_harmless(struct ls_output *out, const char *text)
{
    const char *unwritten = text;
    const char *at = text;
    while (*at) {
        uint32_t character = (uint8_t)*at;
        size_t length = character < 0x80 ? 1 : ls_utf8_decode(at, &character);
        if (length && !is_control(character) && !is_space_of_a_record_head(text, at)) {
            at += length;
            continue;
        }
        ls_write(out, unwritten, (size_t)(at - unwritten));
        ls_print(out, "\\x%02x", (unsigned)(uint8_t)*at);
        unwritten = ++at;
    }
    ls_write(out, unwritten, (size_t)(at - unwritten));
}

void ls_write_path(struct ls_output *out, const char *path, const struct ls_text_style *style)
{
    const char *prefix = style->strip_prefix ? strstr(path, style->strip_prefix) : NULL;
    if (prefix)
        path = prefix + strlen(style->strip_prefix);
    ls_write_harmless(out, !strncmp(path, "./", 2) ? path + 2 : path);
}

static void write_module_offset(struct ls_output *out, const struct ls_report *report,
                                const struct ls_frame *frame, const struct ls_text_style *style)
{
    if (frame->module == LS_NONE) {
        ls_write_text(out, "(<unknown module>)");
        return;
    }
    const struct ls_module *module = &report->modules.items[frame->module];
    ls_write_text(out, "(");
    ls_write_path(out, module->path, style);
    ls_print(out, "+0x%" PRIx64 ")", frame->offset);
    if (*module->build_id) {
        ls_write_text(out, " (BuildId: ");
        ls_write_harmless(out, module->build_id);
        ls_write_text(out, ")");
    }
}

const struct ls_symbol *ls_symbol_of(const struct ls_frame *frame, uint32_t symbol)
{
    static const struct ls_symbol unknown = {"", "", "", 0};
    return symbol < frame->symbol_count ? &frame->symbols[symbol] : &unknown;
}

void ls_write_place(struct ls_output *out, const struct ls_report *report,
                    const struct ls_frame *frame, uint32_t symbol,
                    const struct ls_text_style *style)
{
    const struct ls_symbol *place = ls_symbol_of(frame, symbol);
    if (*place->function) {
        ls_write_harmless(out, place->function);
        if (frame->is_hook || frame->is_type || frame->is_shape)
            return;
        ls_write_text(out, " ");
    }
    if (!*place->file) {
        write_module_offset(out, report, frame, style);
        return;
    }
    ls_write_path(out, place->file, style);
    if (place->line)
        ls_print(out, ":%" PRIu32, place->line);
}

static const struct ls_frame *frame_at(const struct ls_report *report, const struct ls_stack *stack,
                                       uint32_t depth)
{
    return &report->frames.items[stack->frames[depth]];
}

void ls_write_kind(struct ls_output *out, const struct ls_report *report,
                   const struct ls_stack *stack, const struct ls_text_style *style)
{
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct ls_frame *frame = frame_at(report, stack, depth);
        if (depth)
            ls_write_text(out, frame->is_type ? ", containing " : ", pointing to ");
        else
            ls_write_text(out, frame->is_type ? "of type " : "of shape ");
        const struct ls_symbol *outermost = ls_symbol_of(frame, frame->symbol_count - 1);
        if (*outermost->function && !*outermost->file)
            ls_write_harmless(out, outermost->function);
        else
            ls_write_place(out, report, frame, frame->symbol_count - 1, style);
    }
}

static void write_unloaded_modules(struct ls_output *out, const struct ls_report *report,
                                   const struct ls_stack *stack, const struct ls_text_style *style)
{
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        uint32_t module = frame_at(report, stack, depth)->module;
        if (module == LS_NONE || !report->modules.items[module].unloaded)
            continue;
        uint32_t nearer = depth;
        while (nearer > 0 && frame_at(report, stack, nearer - 1)->module != module)
            nearer--;
        if (nearer > 0)
            continue;
        ls_write_text(out, "  ");
        ls_write_path(out, report->modules.items[module].path, style);
        ls_write_text(out, " has since been unloaded\n");
    }
}

static bool has_frame_format(const struct ls_text_style *style)
{
    return style->frame_format && *style->frame_format;
}

void ls_write_frame(struct ls_output *out, const struct ls_report *report,
                    const struct ls_frame *frame, uint32_t symbol, unsigned number,
                    const struct ls_text_style *style)
{
    if (has_frame_format(style)) {
        ls_write_formatted_frame(out, style->frame_format, report, frame, symbol, number, style);
        return;
    }
    uint64_t slide = frame->module == LS_NONE ? 0 : report->modules.items[frame->module].slide;
    ls_print(out, "    #%u 0x%" PRIx64 " %s ", number, slide + frame->offset,
             *ls_symbol_of(frame, symbol)->function ? "in" : "");
    ls_write_place(out, report, frame, symbol, style);
}

static void write_every_frame(struct ls_output *out, const struct ls_report *report,
                              const struct ls_stack *stack, const struct ls_text_style *style)
{
    unsigned number = 0;
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct ls_frame *frame = frame_at(report, stack, depth);
        for (uint32_t symbol = 0; symbol < ls_max(frame->symbol_count, 1); symbol++) {
            ls_write_frame(out, report, frame, symbol, number++, style);
            ls_write_text(out, "\n");
        }
    }
}

void ls_write_stack(struct ls_output *out, const struct ls_report *report,
                    const struct ls_stack *stack, const struct ls_text_style *style)
{
    bool for_a_person = style->on_terminal && !style->lsan_wording && !has_frame_format(style);
    if (!for_a_person || !ls_write_terminal_frames(out, report, stack, style))
        write_every_frame(out, report, stack, style);
    if (stack->cut)
        ls_write_text(
            out, "    ... (stack cut here, by malloc_context_size or by missing unwind tables)\n");
    else if (!stack->depth)
        ls_write_text(out, "    <empty stack>\n");
    write_unloaded_modules(out, report, stack, style);
}

static const char *module_path(const struct ls_report *report, const struct ls_frame *frame)
{
    return frame->module == LS_NONE ? "" : report->modules.items[frame->module].path;
}

static int compare_frames(const struct ls_report *report, const struct ls_frame *left,
                          const struct ls_frame *right)
{
    int order = strcmp(module_path(report, left), module_path(report, right));
    if (order)
        return order;
    /* An address outside any module changes from run to run. */
    return *module_path(report, left)
               ? ls_order(left->offset, right->offset)
               : strcmp(ls_symbol_of(left, 0)->function, ls_symbol_of(right, 0)->function);
}

int ls_compare_stacks(const struct ls_report *report, const struct ls_stack *left,
                      const struct ls_stack *right)
{
    for (uint32_t depth = 0; depth < left->depth && depth < right->depth; depth++) {
        if (left->frames[depth] == right->frames[depth])
            continue;
        int order =
            compare_frames(report, frame_at(report, left, depth), frame_at(report, right, depth));
        if (order)
            return order;
    }
    return ls_order(left->depth, right->depth);
}
