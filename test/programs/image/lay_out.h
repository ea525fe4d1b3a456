/* Lays an image of either format out in memory as its loader would, without fixing it up. */
#ifndef TEST_IMAGE_LAY_OUT_H
#define TEST_IMAGE_LAY_OUT_H

#include <sys/mman.h>
#include <unistd.h>

#include "scanner/image/elf_reader.h"
#include "scanner/image/macho_reader.h"
#include "test/unit/unit.h"

struct placement {
    uint64_t address, size, offset, file_size;
};

static inline bool next_placement(const struct ls_image *file, uint64_t *at, struct placement *next)
{
    struct ls_macho_segment segment;
    while (file->format == LS_IMAGE_MACHO && ls_macho_next_segment_command(file, at, &segment)) {
        *next =
            (struct placement){segment.address, segment.size, segment.offset, segment.file_size};
        if (ls_macho_is_mapped(&segment))
            return true;
    }
    while (file->format == LS_IMAGE_ELF && *at < file->elf.programs.count) {
        struct ls_elf_program load = ls_elf_program(file, (*at)++);
        *next = (struct placement){load.address, load.size, load.offset, load.file_size};
        if (load.type == ELF_PT_LOAD)
            return true;
    }
    return false;
}

/* What lies between the segments cannot be read. The memory is never given back. */
static inline struct ls_image lay_out(const struct ls_image *file)
{
    struct ls_range span = {0};
    struct placement part;
    for (uint64_t at = 0; next_placement(file, &at, &part);)
        ls_widen_span(&span, part.address, part.size);
    char *header = mmap(NULL, span.end - span.start, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(header != MAP_FAILED);
    uintptr_t slide = (uintptr_t)header - span.start;
    for (uint64_t at = 0; next_placement(file, &at, &part);) {
        uintptr_t start = part.address + slide, page = ls_align_down(start, getpagesize());
        CHECK(mprotect((void *)page, start + part.size - page, PROT_READ | PROT_WRITE) == 0);
        memcpy((void *)start, file->bytes.data + part.offset, part.file_size);
    }
    struct ls_image loaded;
    CHECK(!ls_image_open_loaded(&loaded, header, slide));
    return loaded;
}

#endif
