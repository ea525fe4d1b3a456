/* marking FILE [minimal]: lays FILE out in memory, plants the only pointer to a block in the last
 * word of each writable section, runs the marker, and says which blocks were kept. */
#include "test/programs/image/marking.h"

static struct ls_section planted[BLOCK_COUNT];

static size_t plant_pointers(const struct ls_image *image)
{
    size_t count = 0;
    struct ls_section_walk walk = {.image = image};
    for (struct ls_section section; ls_section_next(&walk, &section);) {
        uintptr_t word = ls_align_down(section.address + section.size, 8) - 8;
        if (section.writable && word >= section.address) {
            CHECK(count < BLOCK_COUNT);
            *(void **)word = blocks[count];
            planted[count++] = section;
        }
    }
    return count;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 2);
    struct ls_image file, image = load_image(argv[1], &file);
    size_t count = plant_pointers(&image);

    struct ls_arena arena = {0};
    struct ls_heap heap;
    open_heap(&heap, &arena);
    struct ls_marker *marker = ls_marker_open(&heap, (struct ls_marker_settings){0}, &arena);
    CHECK(marker);
    struct ls_section_walk walk = {.image = &image, .minimal = argc > 2};
    for (struct ls_section section; ls_section_next(&walk, &section);) {
        if (section.scan)
            add_section(&heap, marker, &section);
    }
    ls_marker_run(marker);
    CHECK(ls_marker_close(marker));

    for (size_t i = 0; i < count; i++) {
        struct ls_place place;
        CHECK(ls_heap_find(&heap, (uintptr_t)blocks[i], &place));
        printf("%s %s,%s\n", place.region->marks[place.cell] & place.bit ? "kept" : "lost",
               planted[i].segment, planted[i].name);
    }
    return 0;
}
