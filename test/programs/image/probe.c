/* Shows what the section walker's API says of a file, for tests to compare with other tools.
 *   probe file|loaded FILE [OTHER]   describe FILE, and say whether OTHER is the same build
 *   probe damage FILE SEED           try it cut short and with bytes changed */
#include "test/fuzz/image_invariants.h"
#include "test/programs/image/lay_out.h"

static struct ls_bytes read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    size_t size = ftell(file);
    uint8_t *data = malloc(size + 1);
    rewind(file);
    /* At an odd address, so that a read that relies on alignment is caught. */
    CHECK(data && fread(data + 1, 1, size, file) == size);
    fclose(file);
    return (struct ls_bytes){data + 1, size};
}

static struct ls_image open_file(const char *path)
{
    struct ls_image image;
    CHECK(!ls_image_open_file(&image, read_file(path)));
    return image;
}

static void describe(const struct ls_image *image)
{
    uintptr_t slide = image->slide;
    printf("id ");
    for (size_t i = 0; i < image->build_id_size; i++)
        printf("%02x", image->build_id[i]);
    struct ls_image_layout layout = ls_image_layout(image);
    printf("\nlayout %zu %zu %" PRIu64 " %zu\n", layout.span.start - slide, layout.span.end - slide,
           layout.tls_size, layout.unwind_header ? layout.unwind_header - slide : 0);
    struct ls_section_walk sections = {.image = image};
    for (struct ls_section section; ls_section_next(&sections, &section);)
        printf("section %s,%s %" PRIu64 " %" PRIu64 " %d %d %d\n", section.segment, section.name,
               section.address - slide, section.size, section.scan, section.zero_fill,
               section.thread_local_template);
    struct ls_symbol_walk symbols = {.image = image};
    for (struct ls_image_symbol symbol; ls_symbol_next(&symbols, &symbol);)
        printf("symbol %c %" PRIu64 " %" PRIu64 " %s\n", "FDT"[symbol.kind],
               symbol.address - (symbol.kind == LS_SYMBOL_THREAD_LOCAL ? 0 : slide), symbol.size,
               symbol.name);
    CHECK(!sections.error && !symbols.error);
    check_sections(image, false);
}

static void cut_short(struct ls_bytes file)
{
    for (size_t size = 1; size < file.size; size += size < 2048 ? 1 : 1 + random_below(256)) {
        uint8_t *copy = malloc(size);
        CHECK(copy);
        memcpy(copy, file.data, size);
        CHECK(!check_image_file((struct ls_bytes){copy, size}));
        free(copy);
    }
}

/* Headers lie near the start of a file or slice, or near the end. */
static size_t pick_offset(struct ls_bytes file)
{
    struct ls_image slice;
    CHECK(!ls_image_open_slice(&slice, file, random_below(ls_image_slice_count(file))));
    size_t near = random_below(ls_min(slice.bytes.size - 8, 64U << random_below(7)));
    const size_t places[] = {near, near + (slice.bytes.data - file.data), file.size - 8 - near};
    return places[random_below(LS_COUNT_OF(places))];
}

static void change_bytes(struct ls_bytes file)
{
    enum { ROUNDS = 3000 };
    uint8_t *copy = malloc(file.size);
    CHECK(copy);
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(copy, file.data, file.size);
        for (uint64_t changes = 1 + random_below(4); changes > 0; changes--) {
            const uint64_t values[] = {0, UINT64_MAX, file.size, random_below(UINT64_MAX)};
            memcpy(copy + pick_offset(file), &values[random_below(LS_COUNT_OF(values))],
                   1U << random_below(4));
        }
        refused += !check_image_file((struct ls_bytes){copy, file.size});
    }
    CHECK(refused > 0 && refused < ROUNDS);
    free(copy);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3);
    struct ls_image image = open_file(argv[2]);
    if (strcmp(argv[1], "damage") == 0) {
        struct ls_bytes file = read_file(argv[2]);
        seed_random(strtoull(argv[3], NULL, 10));
        CHECK(check_image_file(file));
        cut_short(file);
        change_bytes(file);
        return 0;
    }
    if (strcmp(argv[1], "loaded") == 0)
        image = lay_out(&image);
    describe(&image);
    if (argc > 3) {
        struct ls_image other = open_file(argv[3]);
        printf("same %d\n", ls_image_same_build(&other, &image));
    }
    return 0;
}
