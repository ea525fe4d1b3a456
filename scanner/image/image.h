/* The section walker: object files of either format as one flat list of sections.
 * It never allocates, aborts or reads outside the bytes that it was given. */
#ifndef LS_IMAGE_IMAGE_H
#define LS_IMAGE_IMAGE_H

#include "scanner/base/common.h"

enum ls_image_format { LS_IMAGE_ELF, LS_IMAGE_MACHO };

enum { LS_BUILD_ID_MAX = 64 };

/* Records of one size, known to lie within the image. */
struct ls_image_table {
    const uint8_t *data;
    uint64_t count, record_size;
};

struct ls_elf_tables {
    struct ls_image_table programs, sections;
    struct ls_bytes section_names;
    uint64_t relro_start, relro_end; /* The part that the loader really protects. */
    uint8_t order[256]; /* Section numbers by address, unless there are more than fit. */
};

struct ls_macho_tables {
    struct ls_bytes commands;
    bool in_shared_cache;
    uint64_t tls_start;
    /* A bit for each section number that a symbol can name. */
    uint8_t code_sections[32], tls_sections[32];
};

struct ls_image {
    enum ls_image_format format;
    /* A whole file, or just the headers of an image that is loaded. */
    struct ls_bytes bytes;
    bool loaded;
    uintptr_t slide; /* Added to every address that the walker gives; 0 for a file. */
    /* ELF's build id or Mach-O's UUID. */
    uint8_t build_id[LS_BUILD_ID_MAX];
    size_t build_id_size;
    const char *cpu;
    /* NULL, or why the section headers are not believed. The walk then goes by segments. */
    const char *flaw;

    /* The reader's own. */
    unsigned word_size;
    bool unlinked;
    union {
        struct ls_elf_tables elf;
        struct ls_macho_tables macho;
    };
};

/* A fat Mach-O file has a slice for each CPU. Any other file is its own only slice. */
uint32_t ls_image_slice_count(struct ls_bytes file);

ls_error ls_image_open_slice(struct ls_image *image, struct ls_bytes file, uint32_t index);
/* Opens the first slice. */
ls_error ls_image_open_file(struct ls_image *image, struct ls_bytes file);
/* `header` is where the loader mapped the start of the file. A loaded ELF image has no section
 * headers, so it is walked by segments. A loaded Mach-O image has all that its file has. */
ls_error ls_image_open_loaded(struct ls_image *image, const void *header, uintptr_t slide);
/* The same from the loader's own pointer to an ELF image's program headers. Prefer it: it also
 * works where a tool such as patchelf has moved them, or the file's start is not mapped. */
ls_error ls_image_open_program_headers(struct ls_image *image, const void *headers, size_t count,
                                       uintptr_t slide);

/* Whether `file` is what `loaded` was mapped from, so that its sections and symbols apply. */
bool ls_image_same_build(const struct ls_image *file, const struct ls_image *loaded);

/* Addresses include the slide. What an image lacks is 0. */
struct ls_image_layout {
    /* From the first segment to the end of the last. In dyld's shared cache, where other images
     * lie between an image's segments, only the segment that holds the code. */
    struct ls_range span;
    uint64_t tls_size, tls_alignment;
    /* ELF's .eh_frame_hdr or Mach-O's __unwind_info. */
    uintptr_t unwind_header;
    size_t unwind_header_size;
};

struct ls_image_layout ls_image_layout(const struct ls_image *image);

/* The part of `range` from the first to the last byte that a segment has, or an empty range. The
 * kernel leaves gaps between the segments that it loads, and anything may be mapped there. */
struct ls_range ls_image_part(const struct ls_image *image, struct ls_range range);

struct ls_section {
    char name[128], segment[20];
    uint64_t address, size;
    /* The segment's attributes. */
    bool writable, executable, read_only_after_load;
    bool zero_fill, thread_local_template;
    bool takes_no_space; /* As .tbss and debug information: its addresses are not its own. */
    /* Whether it can hold a heap pointer, and why or why not. */
    bool scan;
    const char *reason;
};

/* The walker's own view of a segment. Addresses lack the slide. */
struct ls_segment {
    char name[20];
    uint64_t start, end;
    uint64_t protected_start, protected_end;
    bool writable, executable;
    bool holds_the_rest; /* Not a real segment: the home of sections that lie in none. */
    struct ls_image_table sections;
};

/* Writable bytes that no section covers come as sections of their own, so the sections with
 * `scan` set are all of a module's data roots. A section that is scanned only in part, because
 * the rest is protected after loading, comes in pieces. */
struct ls_section_walk {
    const struct ls_image *image;
    bool minimal; /* Scan only the format's plain data sections. This can give false leaks. */
    ls_error error;
    struct {
        struct ls_segment segment;
        uint64_t next_segment, next_section, covered;
        bool in_segment, met_section;
    } position; /* The walker's own. */
};

/* Start from `{.image = image}`. At the end, `error` says whether the walk was cut short.
 * ELF and Mach-O report their faults earlier: from opening, or as the image's `flaw`. */
bool ls_section_next(struct ls_section_walk *walk, struct ls_section *section);

enum ls_image_symbol_kind { LS_SYMBOL_FUNCTION, LS_SYMBOL_DATA, LS_SYMBOL_THREAD_LOCAL };

struct ls_image_symbol {
    const char *name; /* Points into the image; mangled, without Mach-O's leading underscore. */
    enum ls_image_symbol_kind kind;
    uint64_t address; /* For a thread-local, the offset in the module's block. */
    uint64_t size;    /* 0 where the format records none. */
};

/* The defined symbols of an image, from its fullest table, in no order. A loaded ELF image has
 * only those that it exports. Mach-O names the storage of a thread-local NAME$tlv$init. */
struct ls_symbol_walk {
    const struct ls_image *image;
    ls_error error;
    struct {
        struct ls_image_table symbols;
        struct ls_bytes names;
        uint64_t next;
        bool started;
    } position; /* The walker's own. */
};

bool ls_symbol_next(struct ls_symbol_walk *walk, struct ls_image_symbol *symbol);

/* False if no name has this text in it. Far quicker than a walk. */
bool ls_image_may_have_symbol(const struct ls_image *image, const char *part);

#endif
