#include "scanner/writers/terminal_stack.h"

#include <inttypes.h>

#include "scanner/base/file.h"
#include "scanner/names/owner.h"
#include "scanner/names/source_file.h"
#include "scanner/writers/stack_text.h"

#define DIM "\033[2m"
#define BOLD "\033[1m"
#define PLAIN "\033[0m"

enum { SHORTEST_FOLD = 2, LONGEST_QUOTE = 200 };

/* One line of a stack: a frame, or a function inlined into it. */
struct position {
    const struct ls_report *report;
    const struct ls_stack *stack;
    uint32_t depth, symbol;
    unsigned number;
};

static bool exists(struct position at)
{
    return at.depth < at.stack->depth;
}

static const struct ls_frame *frame_of(struct position at)
{
    return &at.report->frames.items[at.stack->frames[at.depth]];
}

static struct position after(struct position at)
{
    at.number++;
    if (++at.symbol >= frame_of(at)->symbol_count) {
        at.symbol = 0;
        at.depth++;
    }
    return at;
}

static enum ls_code_owner owner_at(struct position at)
{
    const struct ls_frame *frame = frame_of(at);
    const struct ls_symbol *symbol = ls_symbol_of(frame, at.symbol);
    if (frame->is_hook)
        return LS_SYSTEM_CODE;
    return ls_code_owner_of(
        symbol->function, symbol->file,
        frame->module == LS_NONE ? "" : at.report->modules.items[frame->module].path);
}

static void paint(struct ls_output *out, const struct ls_text_style *style, const char *color)
{
    if (style->color)
        ls_write_text(out, color);
}

static void write_quote(struct ls_output *out, struct ls_bytes line)
{
    char text[LONGEST_QUOTE + 1];
    size_t length = 0, at = 0;
    for (; at < line.size && length < LONGEST_QUOTE; at++) {
        bool is_blank = line.data[at] == ' ' || line.data[at] == '\t';
        if (length || !is_blank)
            text[length++] = (char)(is_blank ? ' ' : line.data[at]);
    }
    text[length] = '\0';
    ls_write_harmless(out, text);
    ls_write_text(out, at < line.size ? "..." : "");
}

/* Gives false if the line cannot be read. */
static bool write_source_line(struct ls_output *out, struct position at,
                              const struct ls_text_style *style)
{
    const struct ls_symbol *symbol = ls_symbol_of(frame_of(at), at.symbol);
    if (!*symbol->file || !symbol->line)
        return false;
    struct ls_bytes source = ls_map_source(symbol->file, style->source_root, at.report->directory);
    struct ls_bytes rest = source, line = {0};
    uint32_t number = 0;
    while (number < symbol->line && ls_take_source_line(&rest, &line))
        number++;
    if (number == symbol->line) {
        ls_print(out, "       %5" PRIu32 " | ", number);
        paint(out, style, BOLD);
        write_quote(out, line);
        paint(out, style, PLAIN);
        ls_write_text(out, "\n");
    }
    ls_file_unmap(&source);
    return number == symbol->line;
}

/* The last of a run stays: it is the function that the program called. */
static struct position fold_cxx_library(struct ls_output *out, struct position first,
                                        const struct ls_text_style *style)
{
    struct position last = first;
    while (exists(after(last)) && owner_at(after(last)) == LS_CXX_LIBRARY_CODE)
        last = after(last);
    if (last.number - first.number < SHORTEST_FOLD)
        return first;
    paint(out, style, DIM);
    ls_print(out, "    #%u-%u inside the C++ library", first.number, last.number - 1);
    paint(out, style, PLAIN);
    ls_write_text(out, "\n");
    return last;
}

bool ls_write_terminal_frames(struct ls_output *out, const struct ls_report *report,
                              const struct ls_stack *stack, const struct ls_text_style *style)
{
    const struct position start = {.report = report, .stack = stack};
    struct position at = start;
    while (exists(at) && owner_at(at) != LS_PROGRAM_CODE)
        at = after(at);
    if (!exists(at))
        return false;
    bool quoted = false;
    for (at = start; exists(at); at = after(at)) {
        enum ls_code_owner owner = owner_at(at);
        if (owner == LS_CXX_LIBRARY_CODE)
            at = fold_cxx_library(out, at, style);
        paint(out, style, owner == LS_PROGRAM_CODE ? "" : DIM);
        ls_write_frame(out, report, frame_of(at), at.symbol, at.number, style);
        paint(out, style, owner == LS_PROGRAM_CODE ? "" : PLAIN);
        ls_write_text(out, "\n");
        quoted = quoted || (owner == LS_PROGRAM_CODE && write_source_line(out, at, style));
    }
    return true;
}
