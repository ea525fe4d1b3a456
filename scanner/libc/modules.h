/* The executable and its libraries. Nothing here takes the loader's lock or allocates. */
#ifndef LS_LIBC_MODULES_H
#define LS_LIBC_MODULES_H

#include "scanner/base/ranges.h"
#include "scanner/image/image.h"

struct ls_loaded_module {
    /* The loader's record. It is passed to free() when the module is unloaded. */
    const void *handle;
    const char *path; /* As the loader was given it; "" for the executable. */
    uintptr_t slide;
    struct ls_range span;
    uintptr_t unwind_header;
    /* Its calling convention demands frame pointers, so its tables are not read. */
    bool keeps_frame_records;
};

bool ls_module_at(uintptr_t address, struct ls_loaded_module *module);

/* Call it before memory that the loader frees goes back to the allocator. It returns once no
 * ls_module_at() can be reading a record that has been unloaded. */
void ls_modules_await_readers(void);

/* Gives false if the module's headers are not mapped. `readable` may be NULL while the module
 * cannot be unloaded. */
bool ls_module_image(const struct ls_loaded_module *module, const ls_ranges *readable,
                     struct ls_image *image);

/* Iterates over the modules, starting from a zeroed `module`. Other threads must be stopped. */
bool ls_module_next(struct ls_loaded_module *module, const ls_ranges *readable);

/* Where the dynamic loader's code is. Its whole span will not do: older ones have a gap of 2 MiB
 * before their variables, where they load other modules. */
LS_INLINE struct ls_range ls_loader_code(const struct ls_loaded_module *loader)
{
    bool tables_follow = ls_range_has(loader->span, loader->unwind_header);
    return (struct ls_range){loader->span.start,
                             tables_follow ? loader->unwind_header : loader->span.end};
}

/* That of this process's loader. */
struct ls_range ls_loader_span(void);

/* The executable's absolute path, or "". */
void ls_executable_path(char *path, size_t size);

#endif
