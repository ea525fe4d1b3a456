/* A small heap, and the real marker with an image's sections as its only roots. */
#ifndef TEST_IMAGE_MARKING_H
#define TEST_IMAGE_MARKING_H

#include "scanner/base/file.h"
#include "scanner/mark/marker.h"
#include "scanner/table/update.h"
#include "test/programs/image/lay_out.h"

enum { BLOCK_COUNT = 256, BLOCK_SIZE = 32 };

static _Alignas(16) char blocks[BLOCK_COUNT][BLOCK_SIZE];

static inline struct ls_image load_image(const char *path, struct ls_image *file)
{
    struct ls_bytes bytes;
    ls_error error = ls_file_map(path, &bytes) ? "unreadable" : ls_image_open_file(file, bytes);
    if (error) {
        fprintf(stderr, "%s: %s\n", path, error);
        exit(2);
    }
    return lay_out(file);
}

/* Call it once. */
static inline void open_heap(struct ls_heap *heap, struct ls_arena *arena)
{
    static struct ls_table table = {.slot_shift = 4};
    static struct ls_table_writer writer;
    static struct ls_memory_view memory;
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        struct ls_block block = {(uintptr_t)blocks[i], .size = BLOCK_SIZE, .usable = BLOCK_SIZE};
        ls_region_use_page(ls_table_region(&table, block.address, true), block.address);
        CHECK(ls_table_add(&table, &writer, block, true));
    }
    ls_space_add(&memory.readable, arena, (struct ls_range){0, UINTPTR_MAX}, NULL);
    CHECK(ls_heap_open(heap, &table, &memory, arena));
}

static inline void add_word(void *marker, uintptr_t word, uintptr_t at)
{
    (void)at;
    ls_marker_add(marker, word, 0);
}

static inline void add_section(const struct ls_heap *heap, struct ls_marker *marker,
                               const struct ls_section *section)
{
    ls_heap_scan(heap, (struct ls_range){section->address, section->address + section->size},
                 add_word, marker);
}

#endif
