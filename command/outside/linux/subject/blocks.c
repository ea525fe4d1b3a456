/* Reads the heap once, in order. What stays is a table of the blocks with their kinds, and those of
 * their words that may be pointers. */
#include <string.h>

#include "command/base/must.h"
#include "command/outside/linux/subject/foreign.h"
#include "command/outside/linux/subject/jemalloc.h"
#include "scanner/base/memory.h"
#include "scanner/libc/heap_walk.h"
#include "scanner/table/update.h"

enum {
    GLIBCS_SLOT_SHIFT = 4,
    JEMALLOCS_SLOT_SHIFT = 3,
    LONGEST_COOKIE = 16,
    LARGEST_DIGESTED = 128 << 10,
    GRANULE_SHIFT = 21,
    GRANULES = 1 << 18,
    LARGEST_GUESS = 1 << 30,
    USUAL_SMALL_BLOCK = 32,
    PROGRESS_STEP = 16 << 20,
};

#define ADDRESS_BITS (UINTPTR_MAX >> 16)

struct reader {
    struct ls_foreign *foreign;
    struct ls_table_writer writer;
    const struct ls_piece *piece;
    /* Where the heap may be. Tags make one random word in six fall within the bounds alone. */
    struct ls_range bounds;
    uint64_t granules[GRANULES / 64];
    ls_filter_fn *filter;
    bool may_have_tight_arrays;
    LS_VECTOR(uintptr_t) words;
    LS_VECTOR(uint32_t) first;
    uint64_t bytes, expected_bytes, next_progress;
};

static void add_written(void *context, struct ls_range range)
{
    *(uint64_t *)context += range.end - range.start;
}

static void survey_memory(struct reader *reader)
{
    const struct ls_subject *subject = &reader->foreign->subject;
    LS_FOR_EACH (mapping, &subject->mappings) {
        struct ls_range range = mapping->range;
        if (mapping->kind == LS_MAPPING_FOREIGN || mapping->kind == LS_MAPPING_MAIN_STACK ||
            (mapping->kind == LS_MAPPING_FILE && !mapping->writable))
            continue;
        reader->bounds = (struct ls_range){reader->bounds.end ? reader->bounds.start : range.start,
                                           range.end + 1};
        uintptr_t first = range.start >> GRANULE_SHIFT;
        for (uintptr_t at = first; at <= range.end >> GRANULE_SHIFT && at - first < GRANULES; at++)
            reader->granules[at % GRANULES / 64] |= 1ULL << at % 64;
        if (subject->pages.written)
            subject->pages.written(subject->pages.written_source, range, add_written,
                                   &reader->expected_bytes);
        else
            ls_space_inside(&subject->memory, range, add_written, &reader->expected_bytes);
    }
}

static void digest(struct reader *reader, const uintptr_t *words, size_t count)
{
    uintptr_t mask = reader->bounds.end <= ADDRESS_BITS ? ADDRESS_BITS : UINTPTR_MAX;
    if (!LS_RESERVE(reader->foreign->arena, &reader->words, count))
        ls_out_of_memory();
    uintptr_t *kept = reader->words.items + reader->words.count;
    for (size_t at = 0; at < count; at += LS_FILTER_WORDS) {
        for (uint64_t hits = reader->filter(words + at, ls_min(count - at, LS_FILTER_WORDS),
                                            reader->bounds, mask);
             hits; hits &= hits - 1) {
            *kept = words[at + (size_t)__builtin_ctzll(hits)];
            size_t granule = (*kept >> GRANULE_SHIFT) % GRANULES;
            kept += reader->granules[granule / 64] >> granule % 64 & 1;
        }
    }
    reader->words.count = (size_t)(kept - reader->words.items);
}

static void digest_part(void *context, struct ls_range part)
{
    struct reader *reader = context;
    part.start = ls_align_up(part.start, sizeof part.start);
    if (part.start < part.end)
        digest(reader,
               ls_space_at(&reader->foreign->subject.memory, part.start, part.end - part.start),
               (part.end - part.start) / sizeof part.start);
}

static void report_progress(struct reader *reader, const struct ls_chunk *chunk)
{
    reader->bytes += chunk->extent.end - chunk->extent.start;
    if (reader->bytes < reader->next_progress)
        return;
    reader->next_progress = reader->bytes + PROGRESS_STEP;
    reader->foreign->inspection->progress(
        "reading the heap",
        (double)reader->bytes / (double)ls_max(reader->expected_bytes, reader->bytes));
}

static void add_block(void *context, const struct ls_chunk *chunk)
{
    struct reader *reader = context;
    struct ls_foreign *foreign = reader->foreign;
    report_progress(reader, chunk);
    if (chunk->state != LS_CHUNK_LIVE)
        return;
    struct ls_range range = {chunk->address, chunk->address + chunk->usable};
    if (!reader->piece || range.end > reader->piece->range.end)
        reader->piece = ls_space_piece(&foreign->subject.memory, range);
    const void *bytes = reader->piece ? ls_piece_at(reader->piece, range.start)
                                      : ls_space_at(&foreign->subject.memory, range.start,
                                                    ls_min(chunk->usable, LS_KIND_BYTES));
    LS_MUST_PUSH(foreign->arena, &reader->first, (uint32_t)reader->words.count);
    if (chunk->usable <= LARGEST_DIGESTED && reader->piece)
        digest(reader, bytes, chunk->usable / sizeof(uintptr_t));
    else if (chunk->usable <= LARGEST_DIGESTED)
        ls_space_inside(&foreign->subject.memory, range, digest_part, reader);
    struct ls_block block = {.address = chunk->address,
                             .size = chunk->usable,
                             .usable = chunk->usable,
                             .stack = ls_kind_of(&foreign->kinds, bytes, chunk->usable)};
    /* The pointer to an empty array lies just past its count, and so past a block with no slack. */
    if (reader->may_have_tight_arrays && bytes && chunk->usable <= LONGEST_COOKIE &&
        !((const size_t *)bytes)[chunk->usable / sizeof(size_t) - 1]) {
        block.flags = LS_BLOCK_ARRAY;
        foreign->subject.blocks.tight_arrays = true;
    }
    if (!ls_table_add(foreign->table, &reader->writer, block, true))
        ls_out_of_memory();
}

static void add_allocator_memory(struct ls_foreign *foreign, const struct ls_heap_walk *walk)
{
    struct ls_subject *subject = &foreign->subject;
    subject->allocator_mappings = walk->memory;
    ls_ranges_add(&subject->own_variables, foreign->arena, walk->variables);
    LS_FOR_EACH (mapping, &subject->mappings)
        if (mapping->kind == LS_MAPPING_BREAK)
            ls_ranges_add_outside(&subject->taken_by_sbrk, foreign->arena, &walk->memory,
                                  mapping->range);
}

ls_error ls_foreign_find_blocks(struct ls_foreign *foreign)
{
    struct ls_subject *subject = &foreign->subject;
    struct reader *reader = LS_MUST_NEW(foreign->arena, struct reader, 1);
    reader->foreign = foreign;
    reader->filter = ls_best_filter();
    foreign->table = ls_must(ls_memory_map(sizeof *foreign->table));
    const struct ls_program_module *jemalloc = foreign->program.jemalloc;
    foreign->table->slot_shift = jemalloc ? JEMALLOCS_SLOT_SHIFT : GLIBCS_SLOT_SHIFT;
    reader->may_have_tight_arrays = jemalloc && ls_program_may_call(&foreign->program, "_Znam");
    survey_memory(reader);
    /* Only what is written takes memory, and growing would write much of it twice. */
    size_t room = ls_min(reader->expected_bytes, LARGEST_GUESS);
    if (!LS_RESERVE(foreign->arena, &reader->words, room / 4 / sizeof(uintptr_t)) ||
        !LS_RESERVE(foreign->arena, &reader->first, room / USUAL_SMALL_BLOCK))
        ls_out_of_memory();
    ls_kinds_open(&foreign->kinds, subject, 0, foreign->arena);
    struct ls_heap_walk walk = {
        .space = &subject->memory,
        .mappings = &subject->mappings,
        .page_size = subject->page_size,
        .libc = (jemalloc ? jemalloc : foreign->program.libc)->module.loaded.span,
        .thread_locals = &foreign->thread_locals,
        .written = subject->pages.written,
        .source = subject->pages.written_source,
        .visit = add_block,
        .context = reader};
    ls_error error = jemalloc ? ls_jemalloc_walk(&walk, &subject->own_variables, foreign->arena)
                              : ls_heap_walk(&walk, foreign->arena);
    if (!error && !walk.memory.count)
        error = ls_program_allocator_problem(&foreign->program, true, foreign->arena);
    if (error)
        return error;
    add_allocator_memory(foreign, &walk);
    LS_MUST_PUSH(foreign->arena, &reader->first, (uint32_t)reader->words.count);
    foreign->digest =
        (struct ls_digest){reader->words.items, reader->first.items, LARGEST_DIGESTED};
    subject->digest = reader->words.count <= UINT32_MAX ? &foreign->digest : NULL;

    subject->blocks.table = foreign->table;
    subject->blocks.stack_limit = ls_kinds_limit(&foreign->kinds);
    return NULL;
}

void ls_foreign_find_nodes(struct ls_foreign *foreign, const struct ls_leaks *leaks)
{
    struct ls_subject *subject = &foreign->subject;
    struct ls_memory_view view = {.readable = subject->memory, .digest = subject->digest};
    foreign->inspection->progress("telling shapes", 0);
    ls_kinds_find_nodes_among(&foreign->kinds, foreign->table, &view, leaks);
    subject->blocks.stack_limit = ls_kinds_limit(&foreign->kinds);
}
