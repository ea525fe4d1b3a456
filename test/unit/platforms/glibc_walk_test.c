/* Walks this process's own heap, whose every block the test knows. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scanner/base/sort.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/layout.h"
#include "scanner/libc/heap_walk.h"
#include "test/unit/unit.h"

/* By these names the compiler does not know them, and leaves every call as it is. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

enum { THREADS = 3, BLOCKS = 3000 };

static struct block {
    uintptr_t address;
    size_t size;
} blocks[THREADS][BLOCKS];

static struct ls_arena arena;
static uintptr_t thread_pointers[THREADS];
static sem_t done;
typedef LS_VECTOR(struct block) block_list;

struct tally {
    block_list live;
    size_t chunks[LS_CHUNK_OWN + 1], mapped;
    ls_ranges extents;
    uintptr_t end;
    uint32_t arenas;
};

static void count(void *context, const struct ls_chunk *chunk)
{
    struct tally *tally = context;
    CHECK(chunk->extent.start >= tally->end && chunk->extent.end > chunk->extent.start);
    CHECK(chunk->address + chunk->usable <= chunk->extent.end);
    tally->end = chunk->extent.end;
    ls_ranges_add(&tally->extents, &arena, chunk->extent);
    tally->chunks[chunk->state]++;
    tally->mapped += chunk->has_own_mapping;
    if (chunk->state == LS_CHUNK_LIVE)
        LS_PUSH(&arena, &tally->live, (struct block){chunk->address, chunk->usable});
}

static ls_error walk(struct tally *tally)
{
    ls_mappings mappings = {0};
    struct ls_space memory = {0};
    ls_ranges locals = {0};
    struct ls_pages pages;
    CHECK(!ls_mappings_read(&mappings, &arena));
    ls_pages_open(&pages, &mappings, &arena);
    LS_FOR_EACH (mapping, &mappings)
        if (mapping->readable && mapping->kind != LS_MAPPING_FOREIGN)
            ls_space_add(&memory, &arena, mapping->range, (const void *)mapping->range.start);
    const struct ls_libc *libc = ls_own_libc();
    for (size_t i = 0; i < THREADS && thread_pointers[i]; i++)
        ls_ranges_add(&locals, &arena, ls_tls_of(libc, ls_descriptor_of(libc, thread_pointers[i])));
    *tally = (struct tally){0};
    struct ls_heap_walk request = {.space = &memory,
                                   .mappings = &mappings,
                                   .page_size = ls_page_size(),
                                   .libc = libc->module.span,
                                   .thread_locals = &locals,
                                   .written = ls_pages_written,
                                   .source = &pages,
                                   .visit = count,
                                   .context = tally};
    ls_error error = ls_heap_walk(&request, &arena);
    ls_pages_close(&pages);
    tally->arenas = request.arenas;
    if (!error) {
        CHECK_EQUAL(tally->extents.count, request.memory.count);
        LS_FOR_EACH (range, &request.memory)
            CHECK(ls_ranges_cover(&tally->extents, *range));
    }
    return error;
}

static void churn(struct block *own, size_t steps)
{
    static const size_t limits[] = {100, 100, 100, 1000, 1000, 20000, 400000};
    for (size_t step = 0; step < steps; step++) {
        struct block *block = &own[random_below(BLOCKS)];
        size_t size = 1 + random_below(limits[random_below(LS_COUNT_OF(limits))]);
        size_t alignment = random_below(8) ? 16 : 32UL << random_below(12);
        __libc_free((void *)block->address);
        *block = (struct block){0};
        if (random_below(3))
            *block = (struct block){(uintptr_t)__libc_memalign(alignment, size), size};
    }
}

static void *churn_and_wait(void *own)
{
    thread_pointers[(struct block(*)[BLOCKS])own - blocks] = ls_thread_pointer();
    churn(own, 4UL * BLOCKS);
    sem_post(&done);
    pause();
    return NULL;
}

/* `others` is how many blocks the C library itself has, or -1 if that is not known yet. */
static size_t matches(struct tally *tally, size_t others)
{
    ls_error error = walk(tally);
    CHECK_TEXT(error ? error : "", "");
    size_t known = 0;
    for (size_t i = 0; i < (size_t)THREADS * BLOCKS; i++) {
        struct block block = blocks[i / BLOCKS][i % BLOCKS];
        if (!block.address)
            continue;
        size_t before = LS_COUNT_UP_TO(&tally->live, block.address);
        CHECK(before && tally->live.items[before - 1].address == block.address);
        CHECK(tally->live.items[before - 1].size - block.size < 2 * ls_max(ls_page_size(), 65536));
        known++;
    }
    if (others != SIZE_MAX)
        CHECK_EQUAL(tally->live.count, known + others);
    return tally->live.count - known;
}

static void fill(size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++) {
        __libc_free((void *)blocks[0][i].address);
        blocks[0][i] = (struct block){(uintptr_t)__libc_memalign(16, size), size};
    }
}

static void overflow(uintptr_t **small)
{
    small[0][-1] = 0x4141414141414141;
}

static void write_after_free(uintptr_t **small)
{
    __libc_free(small[0]);
    __libc_free(small[1]);
    small[1][0] = 0x12340;
}

static void damage_is_named(void (*harm)(uintptr_t **), const char *words)
{
    int status = 0;
    pid_t child = fork();
    if (!child) {
        struct tally tally;
        uintptr_t *small[] = {__libc_memalign(16, 504), __libc_memalign(16, 504)};
        harm(small);
        ls_error error = walk(&tally);
        _exit(!error || !strstr(error, "damaged") || !strstr(error, words));
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
    struct tally tally;
    seed_random(14);
    thread_pointers[0] = ls_thread_pointer();
    ls_threads_initialize();
    size_t others = matches(&tally, SIZE_MAX);
    damage_is_named(overflow, "size");
    damage_is_named(write_after_free, "list");

    churn(blocks[0], 4UL * BLOCKS);
    blocks[0][0].address = (uintptr_t)__libc_realloc((void *)blocks[0][0].address, 40 << 20);
    blocks[0][0].size = 40 << 20;
    matches(&tally, others);
    CHECK(tally.mapped && tally.chunks[LS_CHUNK_FREE] && tally.chunks[LS_CHUNK_CACHED]);
    CHECK_EQUAL(tally.chunks[LS_CHUNK_TOP], 1);

    /* Aligned blocks with mappings of their own lose their alignment when they are moved. */
    for (size_t i = 1; i <= 4; i++) {
        __libc_free((void *)blocks[0][i].address);
        void *aligned = __libc_memalign(1 << 20, 40 << 20);
        size_t size = (80 << 20) + i * ls_page_size();
        blocks[0][i] = (struct block){(uintptr_t)__libc_realloc(aligned, size), size};
    }
    matches(&tally, others);

    /* Somebody else moves the break. */
    memset(sbrk(1000), 0x21, 1000);
    fill(1000, 100000);
    matches(&tally, others);

    /* The break can grow no more. */
    uintptr_t wall = ls_align_up((uintptr_t)sbrk(0), ls_page_size());
    CHECK(mmap((void *)wall, ls_page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
          MAP_FAILED);
    fill(2000, 100000);
    matches(&tally, others);

    sem_init(&done, 0, 0);
    for (size_t i = 1; i < THREADS; i++) {
        pthread_t thread;
        CHECK(!pthread_create(&thread, NULL, churn_and_wait, blocks[i]));
        sem_wait(&done);
    }
    /* Each thread has a vector of its TLS blocks. */
    CHECK(matches(&tally, SIZE_MAX) <= others + THREADS - 1);
    CHECK_EQUAL(tally.arenas, THREADS);
    CHECK_EQUAL(tally.chunks[LS_CHUNK_TOP], THREADS);
}
