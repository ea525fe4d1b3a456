#include "command/symbols/symbolize.h"

#include <string.h>

#include "command/symbols/debug_info.h"
#include "command/symbols/demangle.h"
#include "scanner/base/map.h"
#include "scanner/names/function_names.h"
#include "scanner/names/symbol_table.h"

enum { DEEPEST_INLINING = 256 };

/* Names and paths recur in many frames, and are worked out once for each address in the file. */
struct namer {
    struct ls_arena *arena;
    struct ls_arena scratch;
    struct ls_map seen;
    LS_VECTOR(struct ls_symbol) known;
};

static const struct ls_symbol *recall(const struct namer *namer, uint64_t key)
{
    uint32_t at = ls_map_get(&namer->seen, key);
    return namer->known.items && at != LS_NONE ? &namer->known.items[at] : NULL;
}

static struct ls_symbol remember(struct namer *namer, uint64_t key, struct ls_symbol symbol)
{
    if (LS_PUSH(&namer->scratch, &namer->known, symbol))
        ls_map_put(&namer->seen, &namer->scratch, key, (uint32_t)namer->known.count - 1);
    return symbol;
}

static void demangle_symbol(struct ls_symbol *symbol, struct ls_arena *arena)
{
    const char *plain = ls_demangle(symbol->function, arena);
    if (plain != symbol->function) {
        symbol->linkage = symbol->function;
        symbol->function = plain;
    }
}

static struct ls_symbol symbol_named(struct namer *namer, const char *name)
{
    const struct ls_symbol *known = recall(namer, (uintptr_t)name);
    if (known)
        return *known;
    struct ls_symbol symbol = {
        ls_arena_text(namer->arena, name, ls_name_length_without_suffix(name)), "", "", 0};
    demangle_symbol(&symbol, namer->arena);
    return remember(namer, (uintptr_t)name, symbol);
}

static const char *join(const char *directory, const char *file, struct ls_arena *arena)
{
    size_t length = strlen(directory);
    bool joined = !strncmp(file, directory, length) && file[length] == '/';
    if (!*file || *file == '/' || !length || joined)
        return ls_arena_text(arena, file, strlen(file));
    while (!strncmp(file, "./", 2))
        file += 2;
    return ls_arena_format(arena, "%s%s%s", directory, directory[length - 1] == '/' ? "" : "/",
                           file);
}

static const char *whole_path(struct namer *namer, const struct ls_source_place *place)
{
    uint64_t key = ~(uint64_t)(uintptr_t)place->file;
    const struct ls_symbol *known = recall(namer, key);
    if (known)
        return known->file;
    struct ls_symbol path = {.file = join(place->directory, place->file, namer->arena)};
    return remember(namer, key, path).file;
}

/* The symbol table has the mangled names that gcc leaves out for static functions, and the public
 * aliases of a library's inner names. Debug information tells merged functions apart. */
static const char *best_name(const struct ls_source_place *place, const char *from_table)
{
    if (ls_name_is_mangled(place->linkage))
        return place->linkage;
    if (from_table && (ls_name_is_mangled(from_table) || !*place->name || *place->name == '_'))
        return from_table;
    return *place->name ? place->name : place->linkage;
}

static void name_frame(struct namer *namer, struct ls_debug_info *info,
                       const struct ls_lookup *lookup)
{
    struct ls_source_place places[DEEPEST_INLINING];
    size_t count = ls_debug_info_places(info, lookup->address, places, LS_COUNT_OF(places));
    if (!count && lookup->name && !lookup->frame->symbol_count)
        places[count++] = (struct ls_source_place){"", "", "", "", 0};
    struct ls_symbol *symbols = count ? LS_NEW(namer->arena, struct ls_symbol, count) : NULL;
    if (!symbols)
        return;
    for (size_t at = 0; at < count; at++) {
        const char *from_table = at == count - 1 ? lookup->name : NULL;
        symbols[at] = symbol_named(namer, best_name(&places[at], from_table));
        symbols[at].file = whole_path(namer, &places[at]);
        symbols[at].line = places[at].line;
    }
    lookup->frame->symbols = symbols;
    lookup->frame->symbol_count = (uint32_t)count;
}

static void name_module(struct ls_lookups lookups, struct ls_debug_info *info,
                        void (*progress)(void), struct ls_arena *arena)
{
    struct namer namer = {.arena = arena};
    ls_debug_info_look_up(info, LS_SYMBOL_FUNCTION, lookups);
    LS_FOR_EACH (lookup, &lookups) {
        progress();
        name_frame(&namer, info, lookup);
    }
    ls_arena_release(&namer.scratch);
}

static void demangle_report(struct ls_report *report, struct ls_arena *arena)
{
    LS_FOR_EACH (frame, &report->frames)
        for (uint32_t at = 0; at < frame->symbol_count; at++)
            demangle_symbol(&frame->symbols[at], arena);
    LS_FOR_EACH (root, &report->roots)
        root->name = ls_demangle(root->name, arena);
}

void ls_symbolize_with_progress(struct ls_report *report, const char *const debug_folders[],
                                void (*progress)(void), struct ls_arena *arena)
{
    struct ls_arena scratch = {0};
    struct ls_debug_search search = ls_debug_search_for(report, debug_folders, &scratch);
    search.progress = progress;
    demangle_report(report, arena);
    struct ls_lookups all = ls_frames_without_lines(report, &scratch);
    for (struct ls_lookups some; ls_take_one_module(&all, &some);) {
        struct ls_debug_info *info =
            ls_debug_info_open(&report->modules.items[some.items->frame->module], &search);
        if (!info)
            continue;
        name_module(some, info, progress, arena);
        ls_debug_info_close(info);
    }
    ls_arena_release(&scratch);
}

void ls_symbolize_report(struct ls_report *report, const char *const debug_folders[],
                         struct ls_arena *arena)
{
    ls_symbolize_with_progress(report, debug_folders, ls_ignore_progress, arena);
}

static void close_kept(struct ls_kept_module *module)
{
    if (module->info)
        ls_debug_info_close(module->info);
    ls_arena_release(&module->arena);
    *module = (struct ls_kept_module){0};
}

/* The place that has the key, or else an emptied one: that which was used longest ago. */
static struct ls_kept_module *place_for(struct ls_kept_modules *kept, uint64_t key)
{
    struct ls_kept_module *oldest = kept->items;
    for (struct ls_kept_module *at = kept->items; at < kept->items + LS_KEPT_MODULES; at++) {
        if (at->info && at->key == key)
            return at;
        oldest = at->last_use < oldest->last_use ? at : oldest;
    }
    close_kept(oldest);
    return oldest;
}

void ls_symbolize_keeping(struct ls_report *report, struct ls_kept_modules *kept,
                          const uint64_t *keys, void (*progress)(void), struct ls_arena *arena)
{
    struct ls_arena scratch = {0};
    demangle_report(report, arena);
    struct ls_lookups all = ls_frames_without_lines(report, &scratch);
    for (struct ls_lookups some; ls_take_one_module(&all, &some);) {
        uint32_t module = some.items->frame->module;
        struct ls_kept_module *place = place_for(kept, keys[module]);
        if (!place->info) {
            struct ls_debug_search search = ls_debug_search_for(report, NULL, &place->arena);
            search.progress = progress;
            struct ls_module lasting = report->modules.items[module];
            lasting.path = ls_arena_format(&place->arena, "%s", lasting.path);
            place->key = keys[module];
            place->info = ls_debug_info_open(&lasting, &search);
        }
        place->last_use = place->info ? ++kept->uses : 0;
        if (place->info)
            name_module(some, place->info, progress, arena);
    }
    ls_arena_release(&scratch);
}

void ls_kept_modules_close(struct ls_kept_modules *kept)
{
    for (size_t at = 0; at < LS_KEPT_MODULES; at++)
        close_kept(&kept->items[at]);
}
