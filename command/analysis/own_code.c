#include "command/analysis/own_code.h"

#include <string.h>

#include "command/base/must.h"
#include "scanner/names/function_names.h"

static bool is_below(const char *path, const char *folder)
{
    return !strncmp(path, folder, strlen(folder));
}

/* Drops "." and resolves "..", by the text alone: the files may be on another machine. */
static const char *tidy(const char *path, struct ls_arena *arena)
{
    char *result = LS_MUST_NEW(arena, char, strlen(path) + 2);
    size_t length = 0;
    if (*path == '/')
        result[length++] = '/';
    size_t fixed = length;
    for (size_t part; *(path += strspn(path, "/")); path += part) {
        part = strcspn(path, "/");
        bool up = part == 2 && !strncmp(path, "..", 2);
        if (up && length > fixed) {
            for (length--; length > fixed && result[length - 1] != '/';)
                length--;
        } else if (part > 1 || *path != '.') {
            memcpy(result + length, path, part);
            length += part;
            result[length++] = '/';
            fixed = up ? length : fixed;
        }
    }
    result[length - (length > 1)] = '\0';
    return result;
}

static struct ls_source classify(const struct ls_report *report, const struct ls_frame *frame,
                                 uint32_t position, struct ls_arena *arena)
{
    if (frame->is_hook)
        return (struct ls_source){LS_CODE_HOOK, "", false};
    const char *module = frame->module == LS_NONE ? "" : report->modules.items[frame->module].path;
    const char *file = position < frame->symbol_count ? frame->symbols[position].file : "";
    if (!*file)
        return (struct ls_source){*module && !ls_belongs_to_system(module) ? LS_CODE_WITHOUT_SOURCE
                                                                           : LS_CODE_SYSTEM,
                                  *module == '/' ? tidy(module, arena) : "", true};
    file = tidy(file, arena);
    if (*file == '/')
        return (struct ls_source){
            ls_belongs_to_system(file) ? LS_CODE_SYSTEM : LS_CODE_OUTSIDE_ROOT, file, false};
    /* Distributions build with relative paths too, and theirs are not below the user's root. */
    if (ls_belongs_to_system(module))
        return (struct ls_source){LS_CODE_SYSTEM, module, true};
    /* A compiler that ran in a build folder climbs out of it to reach the sources. */
    while (is_below(file, "../"))
        file += strlen("../");
    return (struct ls_source){LS_CODE_OWN, file, false};
}

static const char *as_folder(const char *path, struct ls_arena *arena)
{
    path = tidy(path, arena);
    return strcmp(path, "/") != 0 ? ls_arena_format(arena, "%s/", path) : path;
}

struct all_sources {
    struct ls_source *items;
    size_t count;
};

static bool holds_any(const char *folder, struct all_sources all, enum ls_ownership kind)
{
    LS_FOR_EACH (source, &all)
        if (source->ownership == kind && *source->path == '/' && is_below(source->path, folder))
            return true;
    return false;
}

static const char *common_folder(struct all_sources all, enum ls_ownership kind,
                                 struct ls_arena *arena)
{
    const char *first = NULL;
    size_t length = 0;
    LS_FOR_EACH (source, &all) {
        if (source->ownership != kind || *source->path != '/')
            continue;
        if (!first) {
            first = source->path;
            length = (size_t)(ls_file_name(first) - first);
        }
        while (first[length - 1] != '/' || strncmp(first, source->path, length) != 0)
            length--;
    }
    return first ? ls_arena_text(arena, first, length) : NULL;
}

static const char *choose_root(const struct ls_report *report, const char *wanted,
                               struct all_sources all, struct ls_arena *arena)
{
    wanted = as_folder(wanted, arena);
    LS_FOR_EACH (source, &all)
        if (source->ownership == LS_CODE_OWN)
            return wanted;
    /* A stripped program has only its modules to go by. */
    enum ls_ownership kind =
        holds_any("/", all, LS_CODE_OUTSIDE_ROOT) ? LS_CODE_OUTSIDE_ROOT : LS_CODE_WITHOUT_SOURCE;
    if (holds_any(wanted, all, kind))
        return wanted;
    const char *directory = as_folder(report->directory, arena);
    if (*report->directory == '/' && directory[1] && holds_any(directory, all, kind))
        return directory;
    const char *common = common_folder(all, kind, arena);
    return common ? common : wanted;
}

struct ls_sources ls_sources_of(const struct ls_report *report, const char *wanted_root,
                                struct ls_arena *arena)
{
    struct ls_sources sources = {.of_frame =
                                     LS_MUST_NEW(arena, struct ls_source *, report->frames.count)};
    size_t count = 0;
    LS_FOR_EACH (frame, &report->frames)
        count += ls_max(frame->symbol_count, 1);
    struct all_sources all = {LS_MUST_NEW(arena, struct ls_source, count), 0};
    LS_FOR_EACH (frame, &report->frames) {
        sources.of_frame[frame - report->frames.items] = all.items + all.count;
        for (uint32_t position = 0; position < ls_max(frame->symbol_count, 1); position++)
            all.items[all.count++] = classify(report, frame, position, arena);
    }

    sources.root = choose_root(report, wanted_root, all, arena);
    LS_FOR_EACH (source, &all) {
        if (source->ownership <= LS_CODE_SYSTEM || !is_below(source->path, sources.root))
            continue;
        source->path += strlen(sources.root);
        if (!source->is_module)
            source->ownership = LS_CODE_OWN;
    }
    return sources;
}
