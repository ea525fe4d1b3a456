/* What must hold of the section walker on any bytes at all. A sanitizer sees the bad reads. */
#ifndef TEST_IMAGE_INVARIANTS_H
#define TEST_IMAGE_INVARIANTS_H

#include "scanner/image/image.h"
#include "test/unit/unit.h"

/* Each writable segment is covered exactly once, in order, and only writable bytes are scanned. */
static inline void check_sections(const struct ls_image *image, bool minimal)
{
    struct ls_section_walk walk = {.image = image, .minimal = minimal};
    const struct ls_segment *segment = &walk.position.segment;
    uint64_t current = 0, covered = 0, end = 0;
    for (struct ls_section section; ls_section_next(&walk, &section);) {
        CHECK(section.reason && *section.reason);
        CHECK(strlen(section.name) < sizeof section.name);
        CHECK(!section.scan || (section.writable && !section.takes_no_space));
        if (!segment->writable || section.takes_no_space || !section.size)
            continue;
        if (current != walk.position.next_segment) {
            CHECK_EQUAL(covered, end);
            current = walk.position.next_segment;
            covered = segment->start;
            end = segment->end;
        }
        CHECK_EQUAL(section.address - image->slide, covered);
        CHECK(section.size <= end - covered);
        covered += section.size;
    }
    CHECK_EQUAL(covered, end);
}

/* False if they could not all be read. */
static inline bool check_symbols(const struct ls_image *image)
{
    struct ls_symbol_walk walk = {.image = image};
    for (struct ls_image_symbol symbol; ls_symbol_next(&walk, &symbol);) {
        size_t offset = (const uint8_t *)symbol.name - image->bytes.data;
        CHECK(offset < image->bytes.size && strlen(symbol.name) < image->bytes.size - offset);
    }
    return !walk.error;
}

/* Returns whether the walker found nothing wrong with the file. */
static inline bool check_image_file(struct ls_bytes file)
{
    bool sound = true;
    for (uint32_t i = 0; i < ls_image_slice_count(file); i++) {
        struct ls_image image;
        if (ls_image_open_slice(&image, file, i)) {
            sound = false;
            continue;
        }
        check_sections(&image, false);
        check_sections(&image, true);
        struct ls_image_layout layout = ls_image_layout(&image);
        CHECK(layout.span.start <= layout.span.end);
        CHECK(ls_image_same_build(&image, &image));
        sound = check_symbols(&image) && !image.flaw && sound;
    }
    return sound;
}

#endif
