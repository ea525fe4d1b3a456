#include "runtime/stacks/modules.h"

#include "runtime/host/runtime.h"
#include "runtime/options/settings.h"
#include "runtime/stacks/frame_cache.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"

enum { HANDLE_BUCKETS = 256, LONGEST_DIRECTORY = 1024 };

/* Which module one of the loader's records stands for. */
struct load {
    _Atomic uintptr_t handle; /* Complemented, or it would keep the loader's block. 0 if vacant. */
    _Atomic uint32_t module;
    struct load *next;
};

static struct ls_hash_trie modules = LS_HASH_TRIE(6);
static struct load *_Atomic loads[HANDLE_BUCKETS];

struct ls_known_module *ls_known_module(uint32_t id)
{
    return ls_pool_at(&modules.items, id, sizeof(struct ls_known_module));
}

uint32_t ls_known_module_limit(void)
{
    uint32_t limit = 0;
    while (limit < modules.items.count && ls_pool_has(&modules.items, limit))
        limit++;
    return limit;
}

static struct load *_Atomic *bucket_of(const void *handle)
{
    return &loads[ls_hash_word((uintptr_t)handle) % HANDLE_BUCKETS];
}

/* A relative path started from the folder of the time, which is most likely one of these two. */
static const char *keep_path(const char *path)
{
    char here[LONGEST_DIRECTORY];
    const char *folders[] = {ls_system_working_directory(here, sizeof here) ? "" : here,
                             ls_settings.directory};
    size_t size = strlen(path) + ls_max(strlen(folders[0]), strlen(folders[1])) + 2;
    char *kept = ls_memory_permanent(size);
    for (size_t i = 0; kept && *path != '/' && i < LS_COUNT_OF(folders); i++) {
        struct ls_file_status status;
        ls_format(kept, size, "%s/%s", folders[i], path + (strncmp(path, "./", 2) ? 0 : 2));
        if (ls_system_path_status(kept, &status) == 0)
            return kept;
    }
    if (kept)
        ls_format(kept, size, "%s", path);
    return kept;
}

static uint32_t identify(const struct ls_loaded_module *loaded)
{
    const char *path = *loaded->path ? loaded->path : ls_settings.program;
    struct ls_known_module wanted = {0};
    struct ls_image image;
    if (ls_module_image(loaded, NULL, &image))
        ls_spell_build_id(image.build_id, image.build_id_size, wanted.build_id);
    /* Without a build id, a file that was replaced must not inherit the old unwind rules. */
    struct ls_file_status file = {0};
    if (!*wanted.build_id)
        ls_system_path_status(path, &file);
    uint64_t traits[] = {ls_hash_bytes(wanted.build_id, sizeof wanted.build_id, 0), file.inode,
                         file.size, *wanted.build_id ? 0 : loaded->unwind_header - loaded->slide};
    wanted.identity = ls_hash_bytes(path, strlen(path), ls_hash_bytes(traits, sizeof traits, 0));

    uint32_t id = ls_trie_find(&modules, &wanted, sizeof wanted.identity, sizeof wanted, false);
    if (!id && (wanted.path = keep_path(path)))
        id = ls_trie_find(&modules, &wanted, sizeof wanted.identity, sizeof wanted, true);
    return id;
}

static struct load *add_load(const void *handle)
{
    struct load *_Atomic *bucket = bucket_of(handle);
    for (struct load *load = *bucket; load; load = load->next) {
        uintptr_t vacant = 0;
        if (atomic_compare_exchange_strong(&load->handle, &vacant, ~(uintptr_t)handle))
            return load;
    }
    struct load *load = ls_memory_permanent(sizeof *load);
    if (!load)
        return NULL;
    load->handle = ~(uintptr_t)handle;
    load->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &load->next, load))
        continue;
    return load;
}

uint32_t ls_module_if_known(const struct ls_loaded_module *loaded)
{
    for (struct load *load = *bucket_of(loaded->handle); load; load = load->next)
        if (load->handle == ~(uintptr_t)loaded->handle && load->module)
            return load->module;
    return 0;
}

uint32_t ls_module_id(const struct ls_loaded_module *loaded)
{
    uint32_t id = ls_module_if_known(loaded);
    if (id)
        return id;
    /* Two threads may both get here. Both loads then go when the module does. */
    id = identify(loaded);
    struct load *load = id ? add_load(loaded->handle) : NULL;
    if (!load)
        return 0;
    ls_known_module(id)->slide = loaded->slide;
    ls_known_module(id)->loads++;
    load->module = id;
    return id;
}

/* The loader holds its lock here, so nothing else can have been loaded at these addresses yet. */
void ls_modules_note_free(const void *block)
{
    ls_modules_await_readers();
    for (struct load *load = *bucket_of(block); load; load = load->next) {
        if (load->handle != ~(uintptr_t)block || !load->module)
            continue;
        ls_known_module(load->module)->loads--;
        ls_frame_cache_forget(load->module);
        load->module = 0;
        load->handle = 0;
        ls_runtime.unloads++;
    }
}
