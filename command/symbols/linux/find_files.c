#include "command/symbols/linux/find_files.h"

#include <elfutils/libdwelf.h>
#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "command/symbols/linux/debuginfod.h"
#include "scanner/names/function_names.h"
#include "scanner/names/symbol_table.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

struct indexed_file {
    const char *path, *build_id;
};

/* Every object file under the user's folders, whatever it is called. */
struct ls_folder_index {
    LS_VECTOR(struct indexed_file) files;
};

struct hunt {
    struct ls_debug_search *search;
    const char *build_id;
    struct ls_elf_file *best;
    /* Without a build id, only the checksum in the module's debug link vouches for a file. */
    bool needs_checksum;
    GElf_Word checksum;
};

static int worth(const struct ls_elf_file *file)
{
    return file->elf ? 1 + file->has_symtab + 2 * file->has_dwarf : 0;
}

static bool is_vouched_for(const struct hunt *hunt, const struct ls_elf_file *file)
{
    return !hunt->needs_checksum ||
           crc32_z(0, file->image.bytes.data, file->image.bytes.size) == hunt->checksum;
}

static void try_path(struct hunt *hunt, const char *path)
{
    struct ls_elf_file file;
    if (hunt->best->has_dwarf || !ls_elf_file_open(&file, path, hunt->build_id))
        return;
    if (worth(&file) > worth(hunt->best) && is_vouched_for(hunt, &file)) {
        ls_elf_file_close(hunt->best);
        *hunt->best = file;
    } else {
        ls_elf_file_close(&file);
    }
    hunt->search->progress();
}

#define TRY(hunt, ...) try_path(hunt, ls_arena_format((hunt)->search->arena, __VA_ARGS__))

static void index_file(struct ls_debug_search *search, const char *path)
{
    struct ls_elf_file elf;
    if (!ls_elf_file_open(&elf, path, NULL))
        return;
    char build_id[LS_BUILD_ID_TEXT_SIZE];
    ls_elf_file_id(&elf, build_id);
    ls_elf_file_close(&elf);
    struct indexed_file file = {ls_arena_text(search->arena, path, strlen(path)),
                                ls_arena_text(search->arena, build_id, strlen(build_id))};
    LS_PUSH(search->arena, &search->index->files, file);
}

static void build_index(struct ls_debug_search *search)
{
    search->index = LS_NEW(search->arena, struct ls_folder_index, 1);
    FTS *walk = search->index && *search->folders
                    ? fts_open((char *const *)search->folders,
                               FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL)
                    : NULL;
    if (!walk)
        return;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            index_file(search, entry->fts_path);
    fts_close(walk);
}

/* Without a build id, only files called `name` are worth a checksum. */
static void try_user_folders(struct hunt *hunt, const char *name)
{
    if (hunt->best->has_dwarf)
        return;
    if (!hunt->search->index)
        build_index(hunt->search);
    if (!hunt->search->index)
        return;
    LS_FOR_EACH (file, &hunt->search->index->files)
        if (!strcmp(file->build_id, hunt->build_id) &&
            (*hunt->build_id || !strcmp(ls_file_name(file->path), name)))
            try_path(hunt, file->path);
}

/* The id comes from a snapshot, and goes into paths and URLs. */
static bool is_plain_id(const char *id)
{
    return strlen(id) > 2 && !id[strspn(id, "0123456789abcdef")];
}

static void try_servers(struct hunt *hunt, const char *path)
{
    if (hunt->best->has_dwarf || !is_plain_id(hunt->build_id))
        return;
    const char *cached =
        ls_download_debug_file(hunt->build_id, ls_file_name(path), hunt->search->arena);
    if (cached)
        try_path(hunt, cached);
}

static void try_build_id_folders(struct hunt *hunt)
{
    const char *id = hunt->build_id;
    if (!is_plain_id(id))
        return;
    for (const char *const *folder = hunt->search->folders; *folder; folder++)
        TRY(hunt, "%s/.build-id/%.2s/%s.debug", *folder, id, id + 2);
    TRY(hunt, SYSTEM_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
}

static void try_beside(struct hunt *hunt, const char *path, const char *name)
{
    int folder = (int)(ls_file_name(path) - path);
    TRY(hunt, "%.*s%s", folder, path, name);
    TRY(hunt, "%.*s.debug/%s", folder, path, name);
    TRY(hunt, SYSTEM_FOLDER "/%.*s%s", folder, path, name);
}

static void try_debug_link(struct hunt *hunt, const char *path, const char *name)
{
    try_beside(hunt, path, name);
    char real[LS_PATH_MAX];
    if (realpath(path, real) && strcmp(real, path) != 0)
        try_beside(hunt, real, name);
}

static void try_loaded_file(struct hunt *hunt, const char *path)
{
    const struct ls_report *report = hunt->search->report;
    try_path(hunt, path);
    if (*path != '/' && *report->directory)
        TRY(hunt, "%s/%s", report->directory, path);
    /* A running program's file can be read even after it was replaced or deleted. */
    if (!hunt->best->elf && *hunt->build_id && !strcmp(path, report->program))
        TRY(hunt, "/proc/%" PRId64 "/exe", report->pid);
}

bool ls_find_module_file(const struct ls_module *module, struct ls_debug_search *search,
                         struct ls_elf_file *best)
{
    struct hunt hunt = {.search = search, .build_id = module->build_id, .best = best};
    try_loaded_file(&hunt, module->path);
    const char *link = best->elf ? dwelf_elf_gnu_debuglink(best->elf, &hunt.checksum) : NULL;
    hunt.needs_checksum = !*module->build_id;
    if (best->has_dwarf || (hunt.needs_checksum && !link))
        return best->elf;
    const char *name = link
                           ? ls_arena_text(search->arena, link, strlen(link))
                           : ls_arena_format(search->arena, "%s.debug", ls_file_name(module->path));
    try_build_id_folders(&hunt);
    try_debug_link(&hunt, module->path, name);
    try_user_folders(&hunt, name);
    try_servers(&hunt, module->path);
    return best->elf;
}

void ls_find_shared_file(const struct ls_elf_file *user, struct ls_debug_search *search,
                         struct ls_elf_file *shared)
{
    struct ls_shared_link link = ls_elf_file_shared_link(user);
    if (!link.path)
        return;
    struct hunt hunt = {.search = search, .build_id = link.id, .best = shared};
    try_path(&hunt,
             *link.path == '/' ? link.path : ls_path_beside(user->path, link.path, search->arena));
    /* It may hold only strings, so `has_dwarf` does not end the hunt. */
    if (!shared->elf)
        try_build_id_folders(&hunt);
    if (!shared->elf)
        try_user_folders(&hunt, ls_file_name(link.path));
    if (!shared->elf)
        try_servers(&hunt, link.path);
}
