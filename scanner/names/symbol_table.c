#include "scanner/names/symbol_table.h"

#include <string.h>

#include "scanner/base/file.h"
#include "scanner/base/sort.h"

static int compare_lookups(const void *left, const void *right, const void *context)
{
    const struct ls_lookup *a = left;
    const struct ls_lookup *b = right;
    int order = ls_order(a->frame->module, b->frame->module);
    return order ? order : ls_compare_first_word(a, b, context);
}

struct ls_lookups ls_frames_without_lines(struct ls_report *report, struct ls_arena *arena)
{
    struct ls_lookups lookups = {0};
    LS_FOR_EACH (frame, &report->frames) {
        bool has_line = frame->symbol_count && frame->symbols->line && *frame->symbols->function;
        if (!frame->is_hook && frame->module != LS_NONE && !has_line)
            LS_PUSH(arena, &lookups, (struct ls_lookup){.address = frame->offset, .frame = frame});
    }
    LS_SORT(&lookups, compare_lookups, NULL);
    return lookups;
}

bool ls_take_one_module(struct ls_lookups *rest, struct ls_lookups *taken)
{
    if (!rest->count)
        return false;
    size_t count = 1;
    while (count < rest->count && rest->items[count].frame->module == rest->items->frame->module)
        count++;
    *taken = (struct ls_lookups){rest->items, count, 0};
    *rest = (struct ls_lookups){rest->items + count, rest->count - count, 0};
    return true;
}

/* Of several names for one function, programs call the plainest: strdup, not __GI___strdup. */
static bool is_plainer(const char *name, const char *other)
{
    int order = ls_order(strspn(name, "_"), strspn(other, "_"));
    if (!order)
        order = ls_order(strcspn(name, "@"), strcspn(other, "@"));
    return (order ? order : strcmp(name, other)) < 0;
}

static void offer(struct ls_lookup *lookup, const char *name, uint64_t start)
{
    if (!lookup->name || start > lookup->start ||
        (start == lookup->start && is_plainer(name, lookup->name))) {
        lookup->name = name;
        lookup->start = start;
    }
}

void ls_look_up_symbols(const struct ls_image *image, enum ls_image_symbol_kind kind,
                        struct ls_lookups lookups)
{
    /* Mach-O records no sizes, so there a function lasts until the next. In ELF that guess would
     * give a stripped function the name of an exported neighbour. */
    bool sized = image->format != LS_IMAGE_MACHO;
    struct ls_symbol_walk walk = {.image = image};
    for (struct ls_image_symbol symbol; ls_symbol_next(&walk, &symbol);) {
        if (symbol.kind != kind || !*symbol.name)
            continue;
        symbol.address -= image->slide;
        size_t at = symbol.address ? LS_COUNT_UP_TO(&lookups, symbol.address - 1) : 0;
        if (!sized && at < lookups.count)
            offer(&lookups.items[at], symbol.name, symbol.address);
        for (; at < lookups.count && lookups.items[at].address - symbol.address < symbol.size; at++)
            offer(&lookups.items[at], symbol.name, symbol.address);
    }
    for (size_t at = 1; !sized && at < lookups.count; at++)
        if (lookups.items[at - 1].name)
            offer(&lookups.items[at], lookups.items[at - 1].name, lookups.items[at - 1].start);
}

void ls_spell_build_id(const uint8_t *id, size_t size, char text[LS_BUILD_ID_TEXT_SIZE])
{
    text[0] = '\0';
    for (size_t at = 0; at < ls_min(size, LS_BUILD_ID_MAX); at++)
        ls_format(text + 2 * at, 3, "%02x", (unsigned)id[at]);
}

bool ls_map_module_file(struct ls_image *image, const char *path, const char *build_id)
{
    struct ls_bytes file;
    uint32_t slices = !ls_file_map(path, &file) ? ls_image_slice_count(file) : 0;
    for (uint32_t slice = 0; slice < slices && !ls_image_open_slice(image, file, slice); slice++) {
        char found[LS_BUILD_ID_TEXT_SIZE];
        ls_spell_build_id(image->build_id, image->build_id_size, found);
        if (!build_id || !strcmp(found, build_id))
            return true;
    }
    ls_file_unmap(&file);
    return false;
}

void ls_unmap_module_file(struct ls_image *image)
{
    ls_file_unmap(&image->bytes);
}
