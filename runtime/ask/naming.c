#include "runtime/ask/naming.h"

#include <string.h>

#include "runtime/ask/ask.h"
#include "scanner/names/function_names.h"
#include "scanner/names/symbol_table.h"
#include "scanner/protocol/wire.h"

static ls_error name_through_command(struct ls_report *report, const struct ls_command *command,
                                     struct ls_arena *arena)
{
    struct ls_report question = {.program = report->program,
                                 .directory = report->directory,
                                 .pid = report->pid,
                                 .modules = report->modules,
                                 .frames = report->frames};
    LS_FOR_EACH (root, &report->roots) {
        struct ls_root name = {
            .name = root->name, .module = LS_NONE, .frame = LS_NONE, .stack = LS_NONE};
        if (!LS_PUSH(arena, &question.roots, name))
            return "out of memory";
    }
    struct ls_bytes message;
    struct ls_report answer;
    ls_error error =
        ls_ask_command(command, LS_WIRE_NAME_SUBCOMMAND, NULL, &question, arena, &message);
    if (error || (error = ls_wire_read(message, arena, &answer)))
        return error;
    if (answer.frames.count != report->frames.count || answer.roots.count != report->roots.count)
        return "the leakscan command answered another question";
    for (size_t at = 0; at < answer.frames.count; at++) {
        report->frames.items[at].symbols = answer.frames.items[at].symbols;
        report->frames.items[at].symbol_count = answer.frames.items[at].symbol_count;
    }
    for (size_t at = 0; at < answer.roots.count; at++)
        report->roots.items[at].name = answer.roots.items[at].name;
    return NULL;
}

static void name_from_symbol_table(const struct ls_module *module, struct ls_lookups lookups,
                                   struct ls_arena *arena)
{
    struct ls_image image;
    if (!ls_map_module_file(&image, module->path, module->build_id))
        return;
    ls_look_up_symbols(&image, LS_SYMBOL_FUNCTION, lookups);
    LS_FOR_EACH (lookup, &lookups) {
        if (!lookup->name || lookup->frame->symbol_count)
            continue;
        const char *function =
            ls_arena_text(arena, lookup->name, ls_name_length_without_suffix(lookup->name));
        struct ls_symbol symbol = {function, "", "", 0};
        lookup->frame->symbols = ls_arena_copy(arena, &symbol, sizeof symbol);
        lookup->frame->symbol_count = lookup->frame->symbols != NULL;
    }
    ls_unmap_module_file(&image);
}

ls_error ls_name_report(struct ls_report *report, const struct ls_command *command,
                        struct ls_arena *arena)
{
    if (!report->frames.count && !report->roots.count)
        return NULL;
    ls_error error = name_through_command(report, command, arena);
    if (!error)
        return NULL;
    struct ls_lookups all = ls_frames_without_lines(report, arena);
    for (struct ls_lookups some; ls_take_one_module(&all, &some);)
        name_from_symbol_table(&report->modules.items[some.items->frame->module], some, arena);
    return error;
}
