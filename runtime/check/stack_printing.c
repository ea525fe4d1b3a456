#include "runtime/check/stack_printing.h"

#include <string.h>

#include "runtime/ask/naming.h"
#include "runtime/check/check.h"
#include "runtime/options/settings.h"
#include "runtime/output/destination.h"
#include "runtime/stacks/frames.h"
#include "runtime/stacks/modules.h"
#include "runtime/stacks/own_stack.h"
#include "runtime/stacks/translator.h"
#include "scanner/base/system.h"
#include "scanner/names/symbol_table.h"
#include "scanner/writers/frame_format.h"
#include "scanner/writers/stack_text.h"

enum { MOST_FRAMES = 256 };

struct question {
    void (*answer)(struct question *question);
    const struct ls_registers *registers;
    uintptr_t address;
    const char *format;
    char *text; /* Where the answer goes; with NULL, where reports do. */
    size_t size;

    int process;
    struct ls_arena arena;
    struct ls_report report;
    struct ls_translator translator;
    struct ls_text_style style;
    struct ls_output *out;
};

static void name_frames(struct question *question)
{
    struct ls_command command = ls_find_command(&question->arena);
    if (ls_settings.options.symbolize && !question->arena.failed)
        ls_name_report(&question->report, &command, &question->arena);
}

static uint32_t frame_at(struct question *question, uintptr_t address)
{
    return ls_translate_frame(&question->translator, ls_frame_intern(address));
}

static void write_stack(struct question *question)
{
    struct ls_stack_guard guard =
        ls_guard_from((struct ls_range){0}, question->registers->value[LS_REGISTER_SP]);
    struct ls_unwinder unwinder = {.registers = *question->registers,
                                   .reader = {ls_guard_allows, &guard},
                                   .interrupted = true};
    uint32_t frames[MOST_FRAMES];
    struct ls_stack stack = {.frames = frames};
    enum ls_unwind_result result = LS_UNWIND_STEPPED;
    for (; result == LS_UNWIND_STEPPED && stack.depth < MOST_FRAMES;
         result = ls_unwind_step(&unwinder))
        if ((frames[stack.depth++] = frame_at(question, ls_unwinder_address(&unwinder))) == LS_NONE)
            return;
    stack.cut = result != LS_UNWIND_END;
    name_frames(question);
    /* The taking of the registers was inlined. */
    struct ls_frame *first = question->report.frames.items;
    for (; first->symbol_count > 1; first->symbol_count--)
        first->symbols++;
    ls_write_stack(question->out, &question->report, &stack, &question->style);
    ls_write_text(question->out, "\n");
    ls_write_dedup_token(question->out, &question->report, &stack, &question->style);
}

static void write_code(struct question *question)
{
    if (frame_at(question, question->address) == LS_NONE)
        return;
    name_frames(question);
    const struct ls_frame *frame = question->report.frames.items;
    for (uint32_t symbol = 0; symbol < ls_max(frame->symbol_count, 1); symbol++) {
        ls_write_formatted_frame(question->out, question->format, &question->report, frame, symbol,
                                 symbol, &question->style);
        ls_write(question->out, "", 1);
    }
}

static const char *variable_at(struct question *question)
{
    struct ls_loaded_module loaded;
    uint32_t id = ls_module_at(question->address, &loaded) ? ls_module_id(&loaded) : 0;
    struct ls_image image;
    if (!id ||
        !ls_map_module_file(&image, ls_known_module(id)->path, ls_known_module(id)->build_id))
        return NULL;
    struct ls_lookup lookup = {.address = question->address - loaded.slide};
    ls_look_up_symbols(&image, LS_SYMBOL_DATA, (struct ls_lookups){&lookup, 1, 1});
    struct ls_root root = {.module = LS_NONE, .frame = LS_NONE, .stack = LS_NONE};
    if (lookup.name)
        root.name = ls_arena_text(&question->arena, lookup.name, strlen(lookup.name));
    ls_unmap_module_file(&image);
    if (!root.name || !LS_PUSH(&question->arena, &question->report.roots, root))
        return NULL;
    name_frames(question);
    return question->report.roots.items->name;
}

static void write_variable(struct question *question)
{
    const char *name = variable_at(question);
    for (const char *at = question->format; name && *at; at++) {
        if (*at != '%' || !at[1] || *++at == '%')
            ls_write(question->out, at, 1);
        else if (*at != 's')
            ls_write_text(question->out, *at == 'g' ? name : "0");
    }
}

static void write_line(struct question *question)
{
    ls_print(question->out, "%s\n", question->format);
}

static void print(struct question *question, struct ls_bytes text)
{
    const char *path = ls_log_path(question->process, &question->arena);
    int log = path ? ls_log_open(path, ls_log_begins(question->process)) : -1;
    ls_write_all(log >= 0 ? log : ls_report_descriptor(false), text.data, text.size);
    if (log >= 0)
        ls_system_close(log);
}

/* A text that is cut short still ends with an empty string. */
static void hand_back(const struct question *question, struct ls_bytes text)
{
    size_t length = ls_min(text.size, question->size - 1);
    if (length)
        memcpy(question->text, text.data, length);
    memset(question->text + length, 0, ls_min(question->size - length, 2));
}

static void answer(void *argument)
{
    struct question *question = argument;
    struct ls_buffer buffer = {.arena = &question->arena};
    struct ls_output out;
    ls_output_to_buffer(&out, &buffer);
    question->out = &out;
    question->style = ls_report_style(-1);
    question->report.program = ls_settings.program;
    question->report.directory = ls_settings.directory;
    question->report.pid = question->process;
    if (ls_translator_open(&question->translator, &question->report, &question->arena))
        question->answer(question);
    ls_output_flush(&out);
    struct ls_bytes text = {buffer.bytes.items, buffer.bytes.count};
    if (question->text)
        hand_back(question, text);
    else
        print(question, text);
    ls_arena_release(&question->arena);
}

static void ask(struct question *question)
{
    question->process = ls_system_pid();
    if (question->text)
        hand_back(question, (struct ls_bytes){0});
    ls_check_errand(answer, question);
}

void ls_print_stack(const struct ls_registers *registers)
{
    ask(&(struct question){.answer = write_stack, .registers = registers});
}

void ls_describe_code(uintptr_t address, const char *format, char *text, size_t size)
{
    ask(&(struct question){write_code, .address = address, .format = format, .text = text,
                           .size = size});
}

void ls_describe_variable(uintptr_t address, const char *format, char *text, size_t size)
{
    ask(&(struct question){write_variable, .address = address, .format = format, .text = text,
                           .size = size});
}

void ls_print_line(const char *text)
{
    ask(&(struct question){.answer = write_line, .format = text});
}
