#include "scanner/libc/darwin/image_list.h"

#include <string.h>

#include "scanner/base/memory.h"

struct ls_listed_image {
    struct ls_listed_image *next;
    _Atomic uint32_t changes; /* Odd while `module` describes a loaded image. */
    struct ls_loaded_module module;
};

static bool read_entry(const struct ls_listed_image *entry, struct ls_loaded_module *module)
{
    uint32_t before = entry->changes;
    *module = entry->module;
    atomic_thread_fence(memory_order_acquire);
    return before % 2 && entry->changes == before;
}

static struct ls_listed_image *vacant_entry(struct ls_image_list *list)
{
    struct ls_listed_image *entry = list->first;
    while (entry && entry->changes % 2)
        entry = entry->next;
    if (!entry && (entry = ls_memory_permanent(sizeof *entry))) {
        entry->next = list->first;
        list->first = entry;
    }
    return entry;
}

bool ls_image_list_add(struct ls_image_list *list, const void *header, const char *path)
{
    struct ls_image image;
    if (ls_image_open_loaded(&image, header, 0) || image.format != LS_IMAGE_MACHO)
        return false;
    struct ls_listed_image *entry = vacant_entry(list);
    if (!entry)
        return false;
    /* The header begins the first segment. Nobody announces dyld's own slide. */
    image.slide = (uintptr_t)header - ls_image_layout(&image).span.start;
    entry->module = (struct ls_loaded_module){.handle = entry,
                                              .path = path,
                                              .slide = image.slide,
                                              .span = ls_image_layout(&image).span,
                                              .keeps_frame_records = true};
    entry->changes++;
    return true;
}

const void *ls_image_list_remove(struct ls_image_list *list, const void *header)
{
    struct ls_loaded_module module;
    if (!ls_image_list_find(list, (uintptr_t)header, &module))
        return NULL;
    ((struct ls_listed_image *)module.handle)->changes++;
    return module.handle;
}

bool ls_image_list_next(const struct ls_image_list *list, struct ls_loaded_module *module)
{
    const struct ls_listed_image *entry = module->handle;
    for (entry = entry ? entry->next : list->first; entry; entry = entry->next)
        if (read_entry(entry, module))
            return true;
    return false;
}

bool ls_image_list_find(const struct ls_image_list *list, uintptr_t address,
                        struct ls_loaded_module *module)
{
    for (struct ls_loaded_module each = {0}; ls_image_list_next(list, &each);) {
        if (ls_range_has(each.span, address)) {
            *module = each;
            return true;
        }
    }
    return false;
}

/* Each variable has a descriptor: a function, then the key, which dyld fills in. */
uint32_t ls_image_tls_key(const struct ls_image *image)
{
    struct ls_section_walk walk = {.image = image};
    for (struct ls_section section; ls_section_next(&walk, &section);)
        if (!strcmp(section.name, "__thread_vars") && section.size >= 2 * sizeof(uintptr_t))
            return *(const uint32_t *)(section.address + sizeof(uintptr_t));
    return 0;
}
