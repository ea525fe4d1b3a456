/* The parts of the macOS layer that need no Apple header. */
#include "command/symbols/darwin/atos.h"
#include "scanner/image/insertion.h"
#include "scanner/libc/darwin/image_list.h"
#include "scanner/mark/owners.h"
#include "scanner/names/symbol_table.h"
#include "scanner/pages/darwin/regions.h"
#include "test/programs/image/marking.h"

enum { ARM64 = 0x100000c, SEGMENT_SIZE = 0x200, LINKED_AT = 0x40000, SIGNATURE_AT = 0x300 };

struct segment {
    uint32_t type, length;
    char name[16];
    uint64_t address, size, offset, file_size;
    uint32_t max_protection, protection, section_count, flags;
};

/* A Mach-O image whose file and memory layouts are the same. */
union tiny_image {
    struct {
        uint32_t magic, cpu, subtype, type, command_count, command_bytes, flags, unused;
        struct segment text, data;
        struct {
            char name[16], segment[16];
            uint64_t address, size;
            uint32_t rest[8];
        } section;
        uint32_t signature[4];
    };
    uint32_t words[2UL * SEGMENT_SIZE / sizeof(uint32_t)];
};

static struct ls_arena arena;

static void make_image(union tiny_image *image)
{
    memset(image, 0, sizeof *image);
    image->magic = 0xfeedfacf;
    image->cpu = ARM64;
    image->type = 2;
    image->command_count = 3;
    image->command_bytes = 72 + 152 + 16;
    image->text = (struct segment){25, 72, "__TEXT", LINKED_AT, SEGMENT_SIZE, 0, 0, 5, 5, 0, 0};
    image->data = (struct segment){
        25, 152, "__DATA", LINKED_AT + SEGMENT_SIZE, SEGMENT_SIZE, 0, 0, 3, 3, 1, 0};
    image->section =
        (__typeof__(image->section)){"__thread_vars", "__DATA", LINKED_AT + SEGMENT_SIZE, 24, {0}};
    memcpy(image->signature, (uint32_t[]){0x1d, 16, SIGNATURE_AT, 0x100}, sizeof image->signature);
}

static void images_come_and_go(void)
{
    static union tiny_image images[2];
    static struct ls_image_list list;
    struct ls_loaded_module found;
    make_image(&images[0]);
    make_image(&images[1]);
    CHECK(!ls_image_list_add(&list, NULL, "") && !ls_image_list_add(&list, "not an image", ""));
    CHECK(ls_image_list_add(&list, &images[0], "first") &&
          ls_image_list_add(&list, &images[1], "second"));

    CHECK(ls_image_list_find(&list, (uintptr_t)&images[1] - 1, &found));
    CHECK_TEXT(found.path, "first");
    CHECK_EQUAL(found.slide, (uintptr_t)&images[0] - LINKED_AT);
    CHECK(!ls_image_list_find(&list, (uintptr_t)&images[2], &found));

    const void *handle = ls_image_list_remove(&list, &images[0]);
    CHECK(handle == found.handle && !ls_image_list_remove(&list, &images[0]));
    struct ls_loaded_module each = {0};
    CHECK(ls_image_list_next(&list, &each));
    CHECK_TEXT(each.path, "second");
    CHECK(!ls_image_list_next(&list, &each));

    /* Loading and unloading for ever takes no more room. */
    CHECK(ls_image_list_add(&list, &images[0], "again"));
    CHECK(ls_image_list_find(&list, (uintptr_t)&images[0], &found) && found.handle == handle);

    struct ls_image image;
    images[0].words[SEGMENT_SIZE / 4 + 2] = 261;
    images[0].words[SEGMENT_SIZE / 4 + 3] = 16; /* Where newer systems keep the offset. */
    CHECK(!ls_image_open_loaded(&image, &images[0], found.slide));
    CHECK_EQUAL(ls_image_tls_key(&image), 261);
}

static struct ls_obstacle signed_with(uint32_t flags, const char *entitlements, uint32_t parts)
{
    union tiny_image image;
    make_image(&image);
    const uint32_t signature[] = {0xfade0cc0, 0x100, parts, 2, 0, 0, 28, 0xfade0c02, 16, 0, flags};
    uint32_t *at = &image.words[SIGNATURE_AT / 4];
    for (size_t i = 0; i < LS_COUNT_OF(signature); i++)
        *at++ = __builtin_bswap32(signature[i]);
    memcpy(at, entitlements, strlen(entitlements) + 1);
    return ls_macho_obstacle((struct ls_bytes){(uint8_t *)&image, sizeof image}, "arm64");
}

static void obstacles_are_named(void)
{
    CHECK(!signed_with(2, "", 2).reason);
    CHECK_TEXT(signed_with(0x800, "", 2).reason, "is restricted");
    CHECK_TEXT(signed_with(0x10000, "", 2).reason, "has the hardened runtime");
    CHECK_TEXT(signed_with(0x10000, "", UINT32_MAX).reason, "has the hardened runtime");
    CHECK(signed_with(0x10000, "cs.allow-dyld-environment-variables", 2).foreign);
    CHECK(!signed_with(0x10000, "cs.allow-dyld-environment-variables cs.disable-library-validation",
                       2)
               .reason);

    union tiny_image image;
    struct ls_bytes file = {(uint8_t *)&image, sizeof image};
    make_image(&image);
    CHECK(ls_macho_obstacle(file, "x86_64").foreign);
    CHECK(!ls_macho_obstacle((struct ls_bytes){file.data, SIGNATURE_AT + 1}, "arm64").reason);
    memcpy(image.text.name, "__RESTRICT", sizeof "__RESTRICT");
    CHECK_TEXT(ls_macho_obstacle(file, "arm64").reason, "is restricted");
    image.subtype = 2;
    CHECK(ls_macho_obstacle(file, "arm64").foreign);
    CHECK(!ls_macho_obstacle((struct ls_bytes){(const uint8_t *)"#!/bin/sh", 9}, "arm64").reason);
}

static void a_foreign_program_is_started_without_the_runtime(void)
{
    char *with_others[] = {"A=b", "DYLD_INSERT_LIBRARIES=/x.dylib:/lib/ours.dylib:y.dylib", NULL};
    char *const *without = ls_without_insertion(with_others, "ours.dylib", &arena);
    CHECK(without && !without[2]);
    CHECK_TEXT(without[0], "A=b");
    CHECK_TEXT(without[1], "DYLD_INSERT_LIBRARIES=/x.dylib:y.dylib");
    without = ls_without_insertion((char *[]){"DYLD_INSERT_LIBRARIES=ours.dylib", NULL},
                                   "ours.dylib", &arena);
    CHECK(without && !without[0]);
    CHECK(!ls_without_insertion(with_others, "s.dylib", &arena));

    static const char script[] = "#! /bin/sh -e\nexit";
    CHECK_TEXT(ls_interpreter_of((struct ls_bytes){(const uint8_t *)script, sizeof script}, &arena),
               "/bin/sh");
    CHECK(!ls_interpreter_of((struct ls_bytes){(const uint8_t *)script, 1}, &arena));
}

static void the_slice_of_a_fat_file_is_chosen_by_uuid(void)
{
    struct {
        uint32_t header[1024];
        struct {
            union tiny_image image;
            char padding[4096 - sizeof(union tiny_image)];
        } slices[2];
    } fat = {.header = {0xcafebabe, 2, 0, 0, 4096, 4096, 12, 0, 0, 8192, 4096, 12}};
    for (size_t i = 0; i < LS_COUNT_OF(fat.header); i++)
        fat.header[i] = __builtin_bswap32(fat.header[i]);
    for (uint32_t i = 0; i < 2; i++) {
        union tiny_image *image = &fat.slices[i].image;
        make_image(image);
        image->command_bytes += 8;
        memcpy(image->signature, (uint32_t[]){27, 24, i + 1, 0}, sizeof image->signature);
    }
    char path[] = "/tmp/leakscan-fat-XXXXXX";
    CHECK(!ls_write_all(mkstemp(path), &fat, sizeof fat));
    struct ls_image image;
    bool has_third = ls_map_module_file(&image, path, "03000000000000000000000000000000");
    bool has_second = ls_map_module_file(&image, path, "02000000000000000000000000000000");
    remove(path);
    CHECK(has_second && !has_third && image.build_id[0] == 2);
}

static struct ls_mapping classified(struct ls_mach_region region)
{
    struct ls_mapping mapping = {0};
    ls_classify_region(&region, &mapping);
    return mapping;
}

static void regions_are_told_apart(void)
{
    for (unsigned tag = 0; tag < 256; tag++) {
        struct ls_mapping mapping = classified((struct ls_mach_region){.tag = tag});
        CHECK_EQUAL(ls_is_malloc_mapping(&mapping), tag < 14 && (0x3bde >> tag & 1));
        CHECK_EQUAL(ls_is_system_root(&mapping), tag == 41 || tag == 73 || tag == 74);
    }
    static const struct {
        struct ls_mach_region region;
        enum ls_mapping_kind kind;
    } cases[] = {
        {{.tag = 240}, LS_MAPPING_ANONYMOUS},
        {{.tag = 100}, LS_MAPPING_FOREIGN},
        {{.has_file = true}, LS_MAPPING_FILE},
        {{.shared_with_children = true}, LS_MAPPING_SHARED_MEMORY},
        {{.has_file = true, .shared_with_children = true}, LS_MAPPING_FOREIGN},
        {{.nested = true}, LS_MAPPING_FOREIGN},
        {{.nested = true, .shared_with_children = true, .in_shared_cache = true}, LS_MAPPING_FILE}};
    for (size_t i = 0; i < LS_COUNT_OF(cases); i++)
        CHECK_EQUAL(classified(cases[i].region).kind, cases[i].kind);

    CHECK(ls_page_was_written(0x1) && ls_page_was_written(0x10) && ls_page_was_written(0x89));
    CHECK(!ls_page_was_written(0) && !ls_page_was_written(0x81));
    CHECK(ls_page_has_contents(0x10) && !ls_page_is_resident(0x10));
}

static const ls_atos_places *from_atos(const char *text, size_t count)
{
    return ls_atos_read((struct ls_bytes){(const uint8_t *)text, strlen(text)}, count, &arena);
}

static void atos_is_understood(void)
{
    const char *text = "Pool::operator()(int (*)(long)) (in My App (beta)) (/a (b)/c:d.h:12)\n"
                       "-[Shop fill:] (in App) (/src/shop.m:7)\n\n"
                       "0x1234\n\n"
                       "-[Shop take:] (in App) + 40\n\n"
                       "main (in App) (main.c:3)\n";
    const ls_atos_places *places = from_atos(text, 4);
    CHECK(places && places[0].count == 2 && !places[1].count && !places[2].count);
    CHECK_TEXT(places[0].items[0].name, "Pool::operator()(int (*)(long))");
    CHECK_TEXT(places[0].items[0].file, "/a (b)/c:d.h");
    CHECK_EQUAL(places[0].items[0].line, 12);
    CHECK_TEXT(places[0].items[1].name, "-[Shop fill:]");
    CHECK_TEXT(places[3].items[0].file, "main.c");
    /* Lines that might belong to other addresses are worse than none. */
    CHECK(!from_atos(text, 3) && !from_atos(text, 5) && !from_atos("", 1));
}

static unsigned kept_by(struct ls_heap *heap, const uintptr_t *words, size_t count)
{
    struct ls_marker *marker = ls_marker_open(heap, (struct ls_marker_settings){0}, &arena);
    CHECK(marker);
    ls_heap_scan(heap, (struct ls_range){(uintptr_t)words, (uintptr_t)(words + count)}, add_word,
                 marker);
    ls_marker_run(marker);
    CHECK(ls_marker_close(marker));
    unsigned kept = 0;
    for (unsigned i = 0; i < 8; i++) {
        struct ls_place place;
        CHECK(ls_heap_find(heap, (uintptr_t)blocks[i], &place));
        kept |= (unsigned)!!(place.region->marks[place.cell] & place.bit) << i;
    }
    return kept;
}

static bool is_owner(const struct ls_heap *heap, size_t index)
{
    return ls_is_complemented_owner(
        heap, &(struct ls_block){(uintptr_t)blocks[index], .size = BLOCK_SIZE});
}

static void a_dispatch_source_is_known_by_its_complement(const struct ls_heap *heap)
{
    enum { SOURCE = 100, REFERENCES, BYSTANDER };
    const uintptr_t pointer = (uintptr_t)blocks[REFERENCES], way_back = ~(uintptr_t)blocks[SOURCE];
    memcpy(blocks[SOURCE] + 16, &pointer, sizeof pointer);
    memcpy(blocks[BYSTANDER], &pointer, sizeof pointer);
    CHECK(!is_owner(heap, SOURCE));
    memcpy(blocks[REFERENCES] + 8, &way_back, sizeof way_back);
    CHECK(is_owner(heap, SOURCE) && !is_owner(heap, REFERENCES) && !is_owner(heap, BYSTANDER));
}

static void tagged_pointers_keep_blocks(struct ls_heap *heap)
{
    /* A class's data with its flags, a method cache with its mask, and a signed pointer. */
    const uintptr_t roots[] = {(uintptr_t)blocks[0], (uintptr_t)blocks[1] | 1ULL << 63 | 4,
                               (uintptr_t)blocks[2] | 31ULL << 48};
    const uintptr_t signed_link = (uintptr_t)blocks[4] | 0x2d5ULL << 47;
    memcpy(blocks[2], &signed_link, sizeof signed_link);
    CHECK_EQUAL(kept_by(heap, roots, LS_COUNT_OF(roots)), 0x01);
    ls_heap_allow_tags(heap, 17);
    CHECK_EQUAL(kept_by(heap, roots, LS_COUNT_OF(roots)), 0x17);
}

int main(void)
{
    images_come_and_go();
    obstacles_are_named();
    the_slice_of_a_fat_file_is_chosen_by_uuid();
    regions_are_told_apart();
    atos_is_understood();
    a_foreign_program_is_started_without_the_runtime();
    struct ls_heap heap;
    open_heap(&heap, &arena);
    a_dispatch_source_is_known_by_its_complement(&heap);
    /* Linux on Arm has wider addresses than macOS. */
    if ((uintptr_t)blocks <= UINTPTR_MAX >> 17)
        tagged_pointers_keep_blocks(&heap);
    return 0;
}
