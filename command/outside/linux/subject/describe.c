/* Puts another process's modules, code and blocks into the report. */
#include <stdio.h>
#include <string.h>

#include "command/base/must.h"
#include "command/outside/linux/subject/foreign.h"
#include "command/symbols/symbolize.h"
#include "scanner/names/symbol_table.h"

enum { SHOWN_BLOCKS = 5, SHOWN_BYTES = 96 };

static uint32_t describe_stack(void *context, uint32_t kind)
{
    struct ls_foreign *foreign = context;
    return ls_kind_describe(&foreign->kinds, kind, foreign->report);
}

static uint32_t describe_module(void *context, const struct ls_loaded_module *loaded)
{
    struct ls_foreign *foreign = context;
    struct ls_report *report = foreign->report;
    uint32_t index = ls_must_intern(&foreign->module_by_address, foreign->arena, loaded->span.start,
                                    report->modules.count);
    if (index < report->modules.count)
        return index;
    const struct ls_image *image =
        &ls_program_module_at(&foreign->program, loaded->span.start)->module.image;
    char *build_id = LS_MUST_NEW(foreign->arena, char, LS_BUILD_ID_TEXT_SIZE);
    ls_spell_build_id(image->build_id, image->build_id_size, build_id);
    LS_MUST_PUSH(
        foreign->arena, &report->modules,
        (struct ls_module){.path = loaded->path, .build_id = build_id, .slide = loaded->slide});
    return index;
}

static uint32_t describe_frame(void *context, uintptr_t code)
{
    struct ls_foreign *foreign = context;
    struct ls_report *report = foreign->report;
    uint32_t index =
        ls_must_intern(&foreign->frame_by_address, foreign->arena, code, report->frames.count);
    if (index < report->frames.count)
        return index;
    const struct ls_program_module *module = ls_program_module_at(&foreign->program, code);
    struct ls_frame frame = {.module = LS_NONE, .offset = code};
    if (module) {
        frame.module = describe_module(foreign, &module->module.loaded);
        frame.offset -= module->module.loaded.slide;
    }
    LS_MUST_PUSH(foreign->arena, &report->frames, frame);
    return index;
}

static const char *thread_name(void *context, uint64_t id)
{
    const struct ls_foreign *foreign = context;
    for (size_t i = 0; foreign->thread_names && i < foreign->subject.threads.count; i++)
        if (foreign->subject.threads.items[i].id == id)
            return foreign->thread_names[i];
    return "";
}

struct ls_describer ls_foreign_describer(struct ls_foreign *foreign)
{
    return (struct ls_describer){.stack = describe_stack,
                                 .frame = describe_frame,
                                 .module = describe_module,
                                 .thread_name = thread_name,
                                 .context = foreign};
}

/* A report has the paths that the process knew. Its files may be elsewhere for us. */
static void use_paths(struct ls_foreign *foreign, bool of_files)
{
    LS_FOR_EACH (module, &foreign->program.modules) {
        uint32_t index = ls_map_get(&foreign->module_by_address, module->module.loaded.span.start);
        if (index != LS_NONE)
            foreign->report->modules.items[index].path =
                of_files && module->file ? module->file : module->module.path;
    }
}

void ls_foreign_name(struct ls_foreign *foreign)
{
    const struct ls_program_source *source = &foreign->program.source;
    LS_VECTOR(const char *) folders = {0};
    for (const char **folder = source->debug_folders; folder && *folder; folder++)
        LS_MUST_PUSH(foreign->arena, &folders, *folder);
    for (const char *const *root = source->roots; *root; root++)
        if (**root)
            LS_MUST_PUSH(foreign->arena, &folders,
                         ls_arena_format(foreign->arena, "%s/usr/lib/debug", *root));
    LS_MUST_PUSH(foreign->arena, &folders, NULL);
    use_paths(foreign, true);
    ls_symbolize_report(foreign->report, folders.items, foreign->arena);
    use_paths(foreign, false);
}

static const char *quoted(const uint8_t *bytes, size_t size, bool is_cut, struct ls_arena *arena)
{
    char text[sizeof "\\xff" * SHOWN_BYTES] = "", *end = text;
    while (size > 1 && !bytes[size - 1] && !bytes[size - 2])
        size--;
    for (size_t at = 0; at < size; at++) {
        bool is_plain = bytes[at] >= ' ' && bytes[at] <= '~' && !strchr("\"\\", bytes[at]);
        end += sprintf(end, is_plain ? "%c" : "\\x%02x", bytes[at]);
    }
    return ls_arena_format(arena, "\"%s\"%s", text, is_cut ? "..." : "");
}

void ls_foreign_add_contents(struct ls_foreign *foreign, const struct ls_leaks *leaks)
{
    uint8_t(*shown)[2] =
        ls_must(ls_arena_alloc(foreign->arena, ls_kinds_limit(&foreign->kinds), sizeof *shown));
    for (size_t i = 0; i < leaks->count; i++) {
        const struct ls_leak *leak = &leaks->items[i];
        bool direct = leak->owner == i;
        if (leak->excused || shown[leak->stack][direct] == SHOWN_BLOCKS)
            continue;
        shown[leak->stack][direct]++;
        size_t size = ls_min(leak->size, SHOWN_BYTES);
        const uint8_t *bytes = ls_space_at(&foreign->subject.memory, leak->address, size);
        LS_MUST_PUSH(foreign->arena, &foreign->report->objects,
                     (struct ls_object){
                         leak->address, leak->size, describe_stack(foreign, leak->stack), direct,
                         bytes ? quoted(bytes, size, size < leak->size, foreign->arena) : ""});
    }
}
