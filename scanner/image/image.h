/* The section walker: object files of either format as one flat list of sections.
 * It never allocates, aborts or reads outside the bytes that it was given. */
#ifndef LS_IMAGE_IMAGE_H
#define LS_IMAGE_IMAGE_H

#include "scanner/base/common.h"

enum ls_image_format { LS_IMAGE_ELF, LS_IMAGE_MACHO };

enum { LS_BUILD_ID_MAX = 64 };

struct ls_image {
    enum ls_image_format format;
    /* A whole file, or just the headers of an image that is loaded. */
    struct ls_bytes bytes;
    bool loaded;
    uintptr_t slide; /* Added to every address that the walker gives; 0 for a file. */
    /* ELF's build id or Mach-O's UUID. */
    uint8_t build_id[LS_BUILD_ID_MAX];
    size_t build_id_size;
};

/* Both return NULL, or what is wrong in words. */
const char *ls_image_open_file(struct ls_image *image, struct ls_bytes file);
/* `header` is where the loader mapped the start of the file. A loaded ELF image has no section
 * headers, so it is walked by segments. */
const char *ls_image_open_loaded(struct ls_image *image, const void *header, uintptr_t slide);

/* Whether `file` is what `loaded` was mapped from, so that its sections and symbols apply. */
bool ls_image_same_build(const struct ls_image *file, const struct ls_image *loaded);

struct ls_section {
    char name[64], segment[20];
    uint64_t address, size;
    /* The segment's attributes. */
    bool writable, executable, read_only_after_load;
    bool zero_fill, thread_local_template;
    /* Whether it can hold a heap pointer, and why or why not. */
    bool scan;
    const char *reason;
};

/* Writable bytes that no section covers come as sections of their own, so the sections with
 * `scan` set are all of a module's data roots. */
struct ls_section_walk {
    const struct ls_image *image;
    bool minimal; /* Scan only the format's plain data sections. This can give false leaks. */
    const char *error;
    uint64_t position[6]; /* The reader's own. */
};

/* Start from `{.image = image}`. At the end, `error` says whether the walk was cut short. */
bool ls_section_next(struct ls_section_walk *walk, struct ls_section *section);

enum ls_image_symbol_kind { LS_SYMBOL_FUNCTION, LS_SYMBOL_DATA, LS_SYMBOL_THREAD_LOCAL };

struct ls_image_symbol {
    const char *name; /* Points into the image; mangled, without Mach-O's leading underscore. */
    enum ls_image_symbol_kind kind;
    uint64_t address; /* For a thread-local, the offset in the module's block. */
    uint64_t size;    /* 0 where the format records none. */
};

/* The defined symbols of a file, from its fullest table, in no order. */
struct ls_symbol_walk {
    const struct ls_image *image;
    const char *error;
    uint64_t position[6];
};

bool ls_symbol_next(struct ls_symbol_walk *walk, struct ls_image_symbol *symbol);

#endif
