/* The images that dyld has announced. dyld's own list needs its lock; this one can be read at any
 * moment, while one thread at a time changes it. It needs no Apple header, so that it is tested
 * everywhere. */
#ifndef LS_LIBC_DARWIN_IMAGE_LIST_H
#define LS_LIBC_DARWIN_IMAGE_LIST_H

#include <stdatomic.h>

#include "scanner/libc/modules.h"

/* Zeroed, it is empty. */
struct ls_image_list {
    struct ls_listed_image *_Atomic first;
};

/* `path` must last until the image is removed. Gives false if the header is not Mach-O's or memory
 * runs out. */
bool ls_image_list_add(struct ls_image_list *list, const void *header, const char *path);

/* Returns the handle that the image had, or NULL. A later image may get the same. */
const void *ls_image_list_remove(struct ls_image_list *list, const void *header);

/* As ls_module_at() and ls_module_next(). */
bool ls_image_list_find(const struct ls_image_list *list, uintptr_t address,
                        struct ls_loaded_module *module);
bool ls_image_list_next(const struct ls_image_list *list, struct ls_loaded_module *module);

/* The pthread key under which threads keep the image's thread-local variables, or 0. */
uint32_t ls_image_tls_key(const struct ls_image *image);

#endif
