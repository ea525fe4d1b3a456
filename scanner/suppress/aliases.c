#include "scanner/suppress/aliases.h"

#include <string.h>

#include "scanner/base/sort.h"
#include "scanner/names/function_names.h"
#include "scanner/names/symbol_table.h"

static struct ls_lookups frames_in(const struct ls_report *report, uint32_t module,
                                   struct ls_arena *arena)
{
    struct ls_lookups lookups = {0};
    LS_FOR_EACH (frame, &report->frames)
        if (frame->module == module && !frame->is_hook)
            LS_PUSH(arena, &lookups, (struct ls_lookup){.address = frame->offset, .frame = frame});
    LS_SORT(&lookups, ls_compare_first_word, NULL);
    return lookups;
}

static bool open_fullest_file(struct ls_image *image, const struct ls_module *module,
                              struct ls_arena *arena)
{
    const char *id = module->build_id;
    return (strlen(id) > 2 &&
            ls_map_module_file(
                image, ls_arena_format(arena, "/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2),
                id)) ||
           ls_map_module_file(image, module->path, id);
}

static void add_aliases(struct ls_aliases *lists, const struct ls_report *report, uint32_t module,
                        struct ls_arena *arena)
{
    struct ls_lookups lookups = frames_in(report, module, arena);
    struct ls_image image;
    if (!lookups.count || !open_fullest_file(&image, &report->modules.items[module], arena))
        return;
    struct ls_symbol_walk walk = {.image = &image};
    for (struct ls_image_symbol symbol; ls_symbol_next(&walk, &symbol);) {
        if (symbol.kind != LS_SYMBOL_FUNCTION || !symbol.address)
            continue;
        for (size_t at = LS_COUNT_UP_TO(&lookups, symbol.address - 1);
             at < lookups.count && lookups.items[at].address - symbol.address < symbol.size; at++)
            LS_PUSH(arena, &lists[lookups.items[at].frame - report->frames.items],
                    ls_arena_text(arena, symbol.name, ls_name_length_without_suffix(symbol.name)));
    }
    ls_unmap_module_file(&image);
}

struct ls_aliases *ls_aliases_of_frames(const struct ls_report *report, struct ls_arena *arena)
{
    struct ls_aliases *lists = LS_NEW(arena, struct ls_aliases, report->frames.count);
    for (uint32_t module = 0; lists && module < report->modules.count; module++) {
        const char *path = report->modules.items[module].path;
        if (ls_is_system_library(ls_file_name(path)) && !ls_is_cxx_library(path))
            add_aliases(lists, report, module, arena);
    }
    return lists;
}
