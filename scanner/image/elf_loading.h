/* What the loader makes of an ELF image. */
#ifndef LS_IMAGE_ELF_LOADING_H
#define LS_IMAGE_ELF_LOADING_H

#include "scanner/image/image.h"

/* The path of the loader that a file names. It has no bytes if the file is linked statically. */
struct ls_bytes ls_elf_interpreter(const struct ls_image *file);

struct ls_page_rights {
    bool writable, executable;
};

/* What the page of `address`, which includes the slide, allows once the image is relocated. */
struct ls_page_rights ls_elf_page_rights(const struct ls_image *image, uintptr_t address,
                                         size_t page_size);

#endif
