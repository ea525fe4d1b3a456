/* Lines come from atos, asked once for all of a module's frames, and names from the symbol table.
 */
#include "command/symbols/debug_info.h"

#include <crt_externs.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <mach-o/dyld.h>
#include <string.h>

#include "command/symbols/darwin/atos.h"
#include "scanner/base/map.h"
#include "scanner/base/output.h"
#include "scanner/names/function_names.h"
#include "scanner/names/symbol_table.h"
#include "scanner/os/helper.h"

/* Less than the runtime waits for the command. */
enum { PATIENCE_MS = 15000 };

struct ls_debug_info {
    struct ls_image image;
    struct ls_map index_by_address;
    const ls_atos_places *places; /* NULL without atos. */
};

static bool run(const char *const argv[], struct ls_bytes input, struct ls_arena *arena,
                struct ls_bytes *output)
{
    return !ls_helper_run(argv, (const char *const *)*_NSGetEnviron(), input, PATIENCE_MS, arena,
                          output);
}

/* Without them /usr/bin/atos opens a window that offers to install them. */
static bool has_developer_tools(struct ls_arena *arena)
{
    static int known = -1;
    struct ls_bytes unused;
    if (known < 0)
        known = run((const char *const[]){"/usr/bin/xcode-select", "-p", NULL},
                    (struct ls_bytes){0}, arena, &unused);
    return known;
}

static void ask_atos(struct ls_debug_info *info, const char *path, const struct ls_module *module,
                     const struct ls_debug_search *search)
{
    struct ls_arena *arena = search->arena;
    struct ls_map *indexes = &info->index_by_address;
    struct ls_buffer question = {.arena = arena};
    struct ls_output out;
    ls_output_to_buffer(&out, &question);
    LS_FOR_EACH (frame, &search->report->frames)
        if (frame->module == module - search->report->modules.items && !frame->is_hook &&
            ls_map_get(indexes, frame->offset) == LS_NONE &&
            ls_map_put(indexes, arena, frame->offset, (uint32_t)indexes->count))
            ls_print(&out, "0x%" PRIx64 "\n", frame->offset);
    const char *const argv[] = {"/usr/bin/atos", "-i", "-fullPath", "-arch",
                                info->image.cpu, "-o", path,        NULL};
    struct ls_bytes answer;
    if (!ls_output_flush(&out) && has_developer_tools(arena) &&
        run(argv, (struct ls_bytes){question.bytes.items, question.bytes.count}, arena, &answer))
        info->places = ls_atos_read(answer, indexes->count, arena);
}

/* The system's libraries exist only in dyld's shared cache, and must be loaded to be read. */
static bool open_system_library(struct ls_image *image, const struct ls_module *module)
{
    if (!_dyld_shared_cache_contains_path(module->path) ||
        !dlopen(module->path, RTLD_LAZY | RTLD_LOCAL))
        return false;
    for (uint32_t i = 0; i < _dyld_image_count(); i++) {
        char build_id[LS_BUILD_ID_TEXT_SIZE];
        if (ls_image_open_loaded(image, _dyld_get_image_header(i),
                                 (uintptr_t)_dyld_get_image_vmaddr_slide(i)))
            continue;
        ls_spell_build_id(image->build_id, image->build_id_size, build_id);
        if (!strcmp(build_id, module->build_id))
            return true;
    }
    return false;
}

/* Returns the path of the file that it has opened, or NULL. */
static const char *open_file(struct ls_image *image, const struct ls_module *module,
                             const struct ls_debug_search *search)
{
    const char *name = ls_file_name(module->path);
    const char *inside = ls_arena_format(search->arena, ".dSYM/Contents/Resources/DWARF/%s", name);
    LS_VECTOR(const char *) paths = {0};
    LS_PUSH(search->arena, &paths, module->path);
    for (const char *const *folder = search->folders; *folder; folder++)
        LS_PUSH(search->arena, &paths, ls_arena_format(search->arena, "%s/%s", *folder, name));
    /* Only a UUID ties debug information to its program. */
    for (int in_bundle = *module->build_id != '\0'; in_bundle >= 0; in_bundle--) {
        LS_FOR_EACH (stem, &paths) {
            const char *path =
                ls_arena_format(search->arena, "%s%s", *stem, in_bundle ? inside : "");
            if (ls_map_module_file(image, path, module->build_id))
                return path;
        }
    }
    return NULL;
}

struct ls_debug_info *ls_debug_info_open(const struct ls_module *module,
                                         struct ls_debug_search *search)
{
    struct ls_debug_info *info = LS_NEW(search->arena, struct ls_debug_info, 1);
    if (!info || open_system_library(&info->image, module))
        return info;
    const char *path = open_file(&info->image, module, search);
    search->progress();
    if (path && info->image.format == LS_IMAGE_MACHO)
        ask_atos(info, path, module, search);
    return path ? info : NULL;
}

void ls_debug_info_close(struct ls_debug_info *info)
{
    if (!info->image.loaded)
        ls_unmap_module_file(&info->image);
}

void ls_debug_info_look_up(const struct ls_debug_info *info, enum ls_image_symbol_kind kind,
                           struct ls_lookups lookups)
{
    ls_look_up_symbols(&info->image, kind, lookups);
}

/* debuginfod serves only ELF files. */
void ls_allow_downloads(void)
{
}

size_t ls_debug_info_places(struct ls_debug_info *info, uint64_t address,
                            struct ls_source_place places[], size_t capacity)
{
    uint32_t index = ls_map_get(&info->index_by_address, address);
    if (!info->places || index == LS_NONE)
        return 0;
    const ls_atos_places *found = &info->places[index];
    size_t count = ls_min(found->count, capacity);
    for (size_t i = 0; i < count; i++)
        places[i] = found->items[i + 1 < count ? i : found->count - 1];
    return count;
}

/* atos knows nothing of types. */
bool ls_debug_info_returns_pointer(struct ls_debug_info *info, uint64_t address)
{
    (void)info, (void)address;
    return false;
}
