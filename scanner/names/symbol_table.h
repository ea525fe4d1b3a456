/* Names from symbol tables, without malloc. */
#ifndef LS_NAMES_SYMBOL_TABLE_H
#define LS_NAMES_SYMBOL_TABLE_H

#include "scanner/image/image.h"
#include "scanner/model/model.h"

struct ls_lookup {
    uintptr_t address;
    struct ls_frame *frame;
    const char *name; /* NULL until it is found; then it points into the image. */
    uint64_t start;
};

struct ls_lookups {
    struct ls_lookup *items;
    size_t count, capacity;
};

/* The frames that a module's file might tell more about, by module and then by address. */
struct ls_lookups ls_frames_without_lines(struct ls_report *report, struct ls_arena *arena);
/* Moves the lookups of the first module in `rest` to `taken`. Gives false if there are none. */
bool ls_take_one_module(struct ls_lookups *rest, struct ls_lookups *taken);

/* Fills in one module's lookups, in one pass over its symbols. */
void ls_look_up_symbols(const struct ls_image *image, enum ls_image_symbol_kind kind,
                        struct ls_lookups lookups);

enum { LS_BUILD_ID_TEXT_SIZE = 2 * LS_BUILD_ID_MAX + 1 };

void ls_spell_build_id(const uint8_t *id, size_t size, char text[LS_BUILD_ID_TEXT_SIZE]);

/* Maps the object file at `path` if it has the build id, where "" demands that it has none and
 * NULL takes any. */
bool ls_map_module_file(struct ls_image *image, const char *path, const char *build_id);
void ls_unmap_module_file(struct ls_image *image);

#endif
