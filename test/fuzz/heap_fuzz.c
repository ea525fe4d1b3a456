/* The walker, on a sound heap in which the input has overwritten some words. Whatever it visits
 * lies in the heap, in order; and without damage it finds what was laid out. */
#include "scanner/libc/glibc/malloc.h"
#include "scanner/libc/heap_walk.h"
#include "test/unit/unit.h"

enum { PAGE = 4096, WORDS = PAGE / 8, BASE = 64 << 20, CHUNKS = 12, CHUNK = 48, CACHE = 0x290 };
/* The pages: the C library's data, TLS, two of the first arena, a mapped chunk, a further arena. */
enum { LIBC, TLS, MAIN, MAPPED = MAIN + 2, FURTHER, PAGES };

static uintptr_t memory[PAGES * WORDS];

static uintptr_t address_of(size_t page)
{
    return page == FURTHER ? 2UL * BASE : BASE + page * PAGE;
}

static uintptr_t *at(uintptr_t address)
{
    return &memory[address >= 2UL * BASE ? (size_t)FURTHER * WORDS + (address - 2UL * BASE) / 8
                                         : (address - BASE) / 8];
}

static void lay_out_arena(uintptr_t arena, uintptr_t top, size_t size, uintptr_t next)
{
    uintptr_t bins = arena + LS_GLIBC_HEAD_WITH_FAST_BINS * sizeof bins;
    struct ls_glibc_arena_tail tail = {.next = next, .size = size};
    for (size_t i = 0; i < LS_COUNT_OF(tail.bins); i++)
        tail.bins[i][0] = tail.bins[i][1] = bins + 16 * i - 16;
    memcpy(at(bins), &tail, sizeof tail);
    at(bins)[-2] = top;
    at(top)[1] = (ls_align_up(top + 1, PAGE) + (size > PAGE ? PAGE : 0) - top) | 1;
}

static void lay_out(void)
{
    uintptr_t first = address_of(MAIN), chunks = first + CACHE, further = address_of(FURTHER);
    const uintptr_t parameters[] = {PAGE, PAGE, first, 64, 1032, 7};
    memset(memory, 0, sizeof memory);
    memcpy(at(address_of(LIBC) + 3072), parameters, sizeof parameters);
    lay_out_arena(address_of(LIBC) + 64, chunks + (size_t)CHUNKS * CHUNK, 2UL * PAGE, further + 48);
    lay_out_arena(further + 48, further + 2256 + CHUNK, PAGE, address_of(LIBC) + 64);
    memcpy(at(further), &(struct ls_glibc_heap_header){further + 48, 0, PAGE, PAGE}, 32);
    at(further + 2256)[1] = CHUNK | 5;
    at(address_of(MAPPED))[1] = PAGE | 2;
    at(first)[1] = CACHE | 1;
    for (size_t i = 0; i < CHUNKS; i++)
        at(chunks + i * CHUNK)[1] = CHUNK | 1;
    /* One chunk is in the thread's cache, and one in a fast bin. */
    *at(address_of(TLS)) = first + 16;
    at(first)[2] = 1 << 16;
    at(first)[2 + 16 + 1] = chunks + 16;
    at(address_of(LIBC) + 64)[3] = chunks + CHUNK;
    for (uintptr_t link = chunks + 16; link <= chunks + CHUNK + 16; link += CHUNK)
        *at(link) = link >> 12;
}

struct seen {
    const struct ls_space *space;
    uintptr_t end;
    size_t live;
};

static void visit(void *context, const struct ls_chunk *chunk)
{
    struct seen *seen = context;
    CHECK(chunk->extent.start >= seen->end && chunk->extent.start < chunk->extent.end);
    CHECK(chunk->state != LS_CHUNK_LIVE || ls_space_at(seen->space, chunk->address, chunk->usable));
    seen->end = chunk->extent.end;
    seen->live += chunk->state == LS_CHUNK_LIVE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct {
        uint16_t word;
        uint8_t value[8];
    } change;
    lay_out();
    for (size_t done = 0; done + sizeof change <= size; done += sizeof change) {
        uintptr_t value;
        memcpy(&change, data + done, sizeof change);
        memcpy(&value, change.value, sizeof value);
        memory[change.word % LS_COUNT_OF(memory)] ^= value;
    }
    struct ls_arena arena = {0};
    struct ls_space space = {0};
    ls_mappings mappings = {0};
    for (size_t page = 0; page < PAGES; page++) {
        struct ls_range range = {address_of(page), address_of(page) + PAGE};
        enum ls_mapping_kind kind =
            page == MAIN || page == MAIN + 1 ? LS_MAPPING_BREAK : LS_MAPPING_ANONYMOUS;
        ls_space_add(&space, &arena, range, at(range.start));
        LS_PUSH(&arena, &mappings, (struct ls_mapping){range, kind, true, true, false, ""});
    }
    struct seen seen = {.space = &space};
    struct ls_range tls = mappings.items[TLS].range;
    struct ls_heap_walk walk = {.space = &space,
                                .mappings = &mappings,
                                .page_size = PAGE,
                                .libc = mappings.items[LIBC].range,
                                .thread_locals = &(ls_ranges){&tls, 1, 1},
                                .visit = visit,
                                .context = &seen};
    ls_error error = ls_heap_walk(&walk, &arena);
    if (size < sizeof change) {
        CHECK_TEXT(error ? error : "", "");
        CHECK_EQUAL(seen.live, CHUNKS);
    }
    ls_arena_release(&arena);
    return 0;
}
