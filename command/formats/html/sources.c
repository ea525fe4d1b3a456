#include "command/formats/html/sources.h"

#include <string.h>

#include "command/analysis/cost.h"
#include "scanner/base/file.h"
#include "scanner/base/sort.h"
#include "scanner/names/source_file.h"

enum { CONTEXT_LINES = 3, LONGEST_LINE = 400 };

struct wanted {
    const char *file; /* As recorded, not made printable. */
    uint32_t line, place;
};

struct wanted_list {
    LS_VECTOR(struct wanted) lines;
};

struct source {
    struct ls_arena arena;
    LS_VECTOR(const char *) lines;
};

static void note_frames(bool *noted, struct ls_stack stack)
{
    for (uint32_t i = 0; i < stack.depth; i++)
        noted[stack.frames[i]] = true;
}

static struct wanted_list lines_of_leaks(const struct ls_places *places)
{
    const struct ls_report *report = places->report;
    const struct ls_metric *leaked = ls_metric_named("leaked-bytes");
    bool *in_leak = LS_MUST_NEW(places->arena, bool, report->frames.count);
    LS_FOR_EACH (stack, &report->stacks) {
        if (!ls_stack_cost(leaked, stack).present)
            continue;
        note_frames(in_leak, *stack);
        for (uint32_t i = 0; i < stack->event_count; i++) {
            note_frames(in_leak, ls_event_stack(&stack->events[i]));
            note_frames(in_leak, ls_event_holder_stack(&stack->events[i]));
        }
    }

    struct wanted_list wanted = {0};
    bool *listed = LS_MUST_NEW(places->arena, bool, places->places.count);
    for (size_t i = 0; i < report->frames.count; i++) {
        const struct ls_frame *frame = &report->frames.items[i];
        for (uint32_t k = 0; in_leak[i] && k < frame->symbol_count; k++) {
            const struct ls_symbol *symbol = &frame->symbols[k];
            uint32_t place = places->of_frame[i].items[k];
            if (*symbol->file && symbol->line && !listed[place])
                LS_MUST_PUSH(places->arena, &wanted.lines,
                             (struct wanted){symbol->file, symbol->line, place});
            listed[place] = true;
        }
    }
    return wanted;
}

static int compare_files(const void *left, const void *right, const void *context)
{
    (void)context;
    return strcmp(((const struct wanted *)left)->file, ((const struct wanted *)right)->file);
}

static void read_source(struct source *source, const struct ls_request *request, const char *file)
{
    struct ls_bytes text = ls_map_source(file, request->source_root, request->report->directory);
    for (struct ls_bytes rest = text, line; ls_take_source_line(&rest, &line);)
        LS_MUST_PUSH(&source->arena, &source->lines,
                     ls_arena_text(&source->arena, (const char *)line.data,
                                   ls_min(line.size, LONGEST_LINE)));
    ls_file_unmap(&text);
}

static void write_excerpt(struct ls_json *json, const struct source *source,
                          const struct wanted *wanted)
{
    size_t first = ls_max(wanted->line, CONTEXT_LINES + 1) - CONTEXT_LINES;
    size_t last = ls_min((size_t)wanted->line + CONTEXT_LINES, source->lines.count);
    ls_json_begin_object(json, NULL);
    ls_json_number(json, "place", wanted->place);
    ls_json_number(json, "first", (int64_t)first);
    ls_json_begin_array(json, "lines");
    for (size_t line = first; line <= last; line++)
        ls_json_text(json, NULL, source->lines.items[line - 1]);
    ls_json_end_array(json);
    ls_json_end_object(json);
}

void ls_write_excerpts(struct ls_json *json, const struct ls_request *request,
                       const struct ls_places *places)
{
    struct wanted_list wanted = lines_of_leaks(places);
    LS_SORT(&wanted.lines, compare_files, NULL);
    struct source source = {0};
    const char *loaded = "";
    LS_FOR_EACH (line, &wanted.lines) {
        if (strcmp(line->file, loaded) != 0) {
            ls_arena_release(&source.arena);
            source = (struct source){0};
            loaded = line->file;
            read_source(&source, request, loaded);
        }
        if (line->line <= source.lines.count)
            write_excerpt(json, &source, line);
    }
    ls_arena_release(&source.arena);
}
