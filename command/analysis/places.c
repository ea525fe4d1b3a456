#include "command/analysis/places.h"

#include <inttypes.h>
#include <string.h>

#include "scanner/base/hash.h"
#include "scanner/base/output.h"
#include "scanner/names/function_names.h"
#include "scanner/writers/stack_text.h"

struct builder {
    struct ls_places table;
    struct ls_map function_index, place_index;
};

const char *ls_collected_text(struct ls_output *out, struct ls_buffer *buffer)
{
    ls_write(out, "", 1);
    if (ls_output_flush(out))
        ls_out_of_memory();
    return (const char *)buffer->bytes.items;
}

const char *ls_printable(struct ls_arena *arena, const char *text)
{
    const char *rest = text;
    while (*rest >= ' ' && *rest <= '~')
        rest++;
    if (!*rest)
        return text;
    struct ls_buffer buffer = {.arena = arena};
    struct ls_output out;
    ls_output_to_buffer(&out, &buffer);
    ls_write_harmless(&out, text);
    return ls_collected_text(&out, &buffer);
}

const char *ls_without(struct ls_arena *arena, const char *text, char separator,
                       const char *stand_in)
{
    if (!strchr(text, separator))
        return text;
    struct ls_buffer buffer = {.arena = arena};
    struct ls_output out;
    ls_output_to_buffer(&out, &buffer);
    for (; *text; text++) {
        if (*text == separator)
            ls_write_text(&out, stand_in);
        else
            ls_write(&out, text, 1);
    }
    return ls_collected_text(&out, &buffer);
}

static uint32_t add_function(struct builder *builder, const struct ls_symbol *symbol,
                             uint32_t module)
{
    struct ls_places *table = &builder->table;
    struct ls_arena *arena = table->arena;
    uint64_t key = ls_hash_bytes(symbol->function, strlen(symbol->function), 0);
    key = ls_hash_bytes(symbol->file, strlen(symbol->file), key);
    uint32_t index = ls_must_intern(&builder->function_index, arena, key, table->functions.count);
    if (index < table->functions.count)
        return index;
    const char *file = ls_printable(arena, symbol->file);
    const char *module_path = module == LS_NONE ? "" : table->report->modules.items[module].path;
    struct ls_function function = {ls_printable(arena, symbol->function),
                                   ls_printable(arena, symbol->linkage),
                                   file,
                                   *file ? file : ls_printable(arena, module_path),
                                   module,
                                   ls_code_owner_of(symbol->function, file, module_path)};
    LS_MUST_PUSH(arena, &table->functions, function);
    return index;
}

static const char *label_of(struct ls_arena *arena, const struct ls_function *function,
                            uint32_t line)
{
    if (*function->file && line)
        return ls_arena_format(arena, "%s %s:%u", function->name, function->file, line);
    if (*function->origin)
        return ls_arena_format(arena, "%s (%s)", function->name, function->origin);
    return function->name;
}

static uint32_t add_place(struct builder *builder, const struct ls_symbol *symbol, uint32_t module)
{
    struct ls_places *table = &builder->table;
    uint32_t function = add_function(builder, symbol, module);
    uint32_t index = ls_must_intern(&builder->place_index, table->arena,
                                    ls_pair(function, symbol->line), table->places.count);
    if (index == table->places.count) {
        const char *label = label_of(table->arena, &table->functions.items[function], symbol->line);
        LS_MUST_PUSH(table->arena, &table->places,
                     (struct ls_code_place){function, symbol->line, label});
    }
    return index;
}

const char *ls_address_name(const struct ls_report *report, const struct ls_frame *frame,
                            struct ls_arena *arena)
{
    if (frame->module == LS_NONE)
        return ls_arena_format(arena, "0x%" PRIx64, frame->offset);
    return ls_arena_format(arena, "%s+0x%" PRIx64,
                           ls_file_name(report->modules.items[frame->module].path), frame->offset);
}

static struct ls_steps add_frame(struct builder *builder, const struct ls_frame *frame)
{
    struct ls_steps steps = {.count = frame->symbol_count ? frame->symbol_count : 1};
    steps.items = LS_MUST_NEW(builder->table.arena, uint32_t, steps.count);
    for (size_t i = 0; i < steps.count; i++) {
        struct ls_symbol symbol = {"", "", "", 0};
        if (frame->symbol_count)
            symbol = frame->symbols[i];
        if (!*symbol.function)
            symbol.function = ls_address_name(builder->table.report, frame, builder->table.arena);
        steps.items[i] = add_place(builder, &symbol, frame->module);
    }
    return steps;
}

static size_t most_places(const struct ls_places *table)
{
    size_t most = 0;
    LS_FOR_EACH (stack, &table->report->stacks) {
        size_t count = 0;
        for (uint32_t i = 0; i < stack->depth; i++)
            count += table->of_frame[stack->frames[i]].count;
        most = ls_max(most, count);
    }
    return most + 1; /* For a place that stands for no code. */
}

struct ls_places ls_places_of(const struct ls_report *report, struct ls_arena *arena)
{
    struct builder builder = {.table = {.report = report, .arena = arena}};
    add_place(&builder, &(struct ls_symbol){"(stack cut)", "", "", 0}, LS_NONE);
    add_place(&builder, &(struct ls_symbol){"(unknown caller)", "", "", 0}, LS_NONE);
    builder.table.of_frame = LS_MUST_NEW(arena, struct ls_steps, report->frames.count);
    for (size_t i = 0; i < report->frames.count; i++)
        builder.table.of_frame[i] = add_frame(&builder, &report->frames.items[i]);
    builder.table.scratch = LS_MUST_NEW(arena, uint32_t, most_places(&builder.table));
    return builder.table;
}

uint32_t ls_first_caller(const struct ls_report *report, const struct ls_stack *stack)
{
    return stack->depth && report->frames.items[stack->frames[0]].is_hook;
}

uint32_t ls_stack_line(const struct ls_places *places, const struct ls_stack *stack)
{
    uint32_t caller = ls_first_caller(places->report, stack);
    if (caller < stack->depth)
        return places->of_frame[stack->frames[caller]].items[0];
    return stack->cut ? LS_PLACE_CUT : LS_PLACE_UNKNOWN;
}

struct ls_steps ls_stack_places(const struct ls_places *places, const struct ls_stack *stack)
{
    struct ls_steps steps = {places->scratch, 0};
    for (uint32_t i = ls_first_caller(places->report, stack); i < stack->depth; i++) {
        struct ls_steps inlined = places->of_frame[stack->frames[i]];
        for (size_t k = 0; k < inlined.count; k++)
            steps.items[steps.count++] = inlined.items[k];
    }
    if (stack->cut || !steps.count)
        steps.items[steps.count++] = stack->cut ? LS_PLACE_CUT : LS_PLACE_UNKNOWN;
    return steps;
}

static const struct ls_function *function_at(const struct ls_places *places, uint32_t place)
{
    return &places->functions.items[places->places.items[place].function];
}

uint32_t ls_stack_own_line(const struct ls_places *places, const struct ls_stack *stack)
{
    if (ls_stack_is_kind(places->report, stack))
        return ls_stack_line(places, stack);
    struct ls_steps steps = ls_stack_places(places, stack);
    LS_FOR_EACH (place, &steps)
        if (function_at(places, *place)->owner == LS_PROGRAM_CODE)
            return *place;
    LS_FOR_EACH (place, &steps)
        if (function_at(places, *place)->owner == LS_SYSTEM_CODE && *place >= LS_FIRST_REAL_PLACE)
            return *place;
    return steps.items[0];
}

const char *ls_stack_label(const struct ls_places *places, uint32_t stack, size_t most_places)
{
    struct ls_steps steps = ls_stack_places(places, &places->report->stacks.items[stack]);
    size_t at = 0, own = 0;
    while (own < steps.count && function_at(places, steps.items[own])->owner != LS_PROGRAM_CODE)
        own++;
    bool skips_library = own < steps.count;
    own = skips_library ? own : 0;
    while (at < own && function_at(places, steps.items[at])->owner == LS_CXX_LIBRARY_CODE)
        at++;
    const char *label = "";
    for (const char *joint = ""; most_places && at < steps.count; most_places--) {
        label = ls_arena_format(places->arena, "%s%s%s", label, joint,
                                places->places.items[steps.items[at]].label);
        /* Its callers are the same for every stack. */
        if (!strcmp(function_at(places, steps.items[at])->name, "main"))
            break;
        joint = ++at < own ? " < ... < " : " < ";
        at = ls_max(at, own);
        while (skips_library && at < steps.count &&
               function_at(places, steps.items[at])->owner == LS_CXX_LIBRARY_CODE)
            at++;
    }
    return label;
}
