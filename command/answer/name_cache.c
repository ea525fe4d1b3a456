#include "command/answer/name_cache.h"

#include <sys/stat.h>

#include "command/match/identity.h"

/* Beyond this the cache starts afresh. */
enum { MOST_NAMES = 200000 };

/* A test suite builds, strips and replaces its programs as it goes. */
static uint64_t file_key(const struct ls_module *module)
{
    struct stat file = {0};
    (void)stat(module->path, &file);
    uint64_t key = ls_key_text(ls_module_key(module), module->path);
    const uint64_t traits[] = {file.st_ino, (uint64_t)file.st_size, (uint64_t)file.st_mtime};
    for (size_t at = 0; at < LS_COUNT_OF(traits); at++)
        key = ls_key_number(key, traits[at]);
    return key;
}

static void forget_names(struct ls_name_cache *cache)
{
    ls_arena_release(&cache->arena);
    *cache = (struct ls_name_cache){.modules = cache->modules};
}

ls_error ls_name_from_cache(struct ls_name_cache *cache, struct ls_report *report,
                            void (*progress)(void), struct ls_arena *scratch)
{
    if (cache->names_given > MOST_NAMES || cache->arena.failed)
        forget_names(cache);
    uint64_t *keys = LS_NEW(scratch, uint64_t, report->modules.count);
    uint32_t *places = LS_NEW(scratch, uint32_t, report->frames.count);
    if (!keys || !places || !LS_RESERVE(&cache->arena, &cache->frames, report->frames.count))
        return "the leakscan command ran out of memory";
    for (size_t at = 0; at < report->modules.count; at++)
        keys[at] = file_key(&report->modules.items[at]);

    struct ls_report unknown = *report;
    size_t known = cache->frames.count;
    for (size_t at = 0; at < report->frames.count; at++) {
        const struct ls_frame *frame = &report->frames.items[at];
        places[at] = LS_NONE;
        if (frame->module == LS_NONE || frame->symbol_count)
            continue;
        uint64_t key = ls_key_number(keys[frame->module], frame->offset);
        places[at] = ls_map_get(&cache->by_key, key);
        if (places[at] == LS_NONE) {
            places[at] = (uint32_t)cache->frames.count;
            cache->frames.items[cache->frames.count++] = *frame;
            ls_map_put(&cache->by_key, &cache->arena, key, places[at]);
        }
    }
    unknown.frames.items = cache->frames.items + known;
    unknown.frames.count = cache->frames.count - known;
    cache->names_given += unknown.frames.count + unknown.roots.count;
    ls_symbolize_keeping(&unknown, &cache->modules, keys, progress, &cache->arena);

    for (size_t at = 0; at < report->frames.count; at++) {
        if (places[at] == LS_NONE)
            continue;
        report->frames.items[at].symbols = cache->frames.items[places[at]].symbols;
        report->frames.items[at].symbol_count = cache->frames.items[places[at]].symbol_count;
    }
    return cache->arena.failed ? "the leakscan command ran out of memory" : NULL;
}

void ls_name_cache_release(struct ls_name_cache *cache)
{
    ls_kept_modules_close(&cache->modules);
    forget_names(cache);
}
