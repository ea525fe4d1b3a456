/* Calls mimalloc or tcmalloc by its own names. Each lose_ function loses 100 bytes. */
#include <new>

#include "scenario.h"

#ifdef MIMALLOC
#define OWN(name) mi_##name
#define own_delete mi_free
#else
#define OWN(name) tc_##name
#define own_delete tc_delete
#endif

extern "C" {
void *OWN(malloc)(size_t), *OWN(new)(size_t), *OWN(memalign)(size_t, size_t);
void *OWN(realloc)(void *, size_t);
void OWN(free)(void *), own_delete(void *);

void *mi_heap_new(void), *mi_heap_zalloc(void *, size_t),
    *mi_heap_malloc_aligned(void *, size_t, size_t);
void *mi_heap_rezalloc(void *, void *, size_t), *mi_reallocn(void *, size_t, size_t);
void *mi_reallocf(void *, size_t);
char *mi_strndup(const char *, size_t);
void mi_heap_destroy(void *);

static void *volatile kept[2];

static NOINLINE void lose_plain(void)
{
    USE(OWN(malloc)(100));
}

static NOINLINE void lose_aligned(void)
{
    USE(OWN(memalign)(256, 100));
}

static NOINLINE void lose_moved(void)
{
    USE(OWN(realloc)(malloc(8), 100));
}

static NOINLINE void lose_new(void)
{
    USE(OWN(new)(100));
}

#ifdef MIMALLOC
static NOINLINE void lose_copy(void)
{
    static char text[200];
    char *copy = mi_strndup((char *)memset(text, 'x', sizeof text), 99);
    CHECK(filled(copy, 'x', 99) && !copy[99]);
}

static NOINLINE void lose_in_heap(void)
{
    void *heap = mi_heap_new();
    void *first = memset(mi_heap_zalloc(heap, 10), 7, 10);
    CHECK(filled(mi_heap_rezalloc(heap, first, 100), 7, 10));
}

static NOINLINE void use_the_rest(void)
{
    void *heap = mi_heap_new();
    for (size_t size = 8; size < 4 << 20; size *= 3)
        USE(mi_heap_malloc_aligned(heap, size, 128));
    mi_heap_destroy(heap);
    put(&kept[1], 40);
    put((void **)kept[1], 41);
    CHECK(!mi_reallocn(kept[1], opaque(1UL << 62), 4));
    CHECK(!mi_reallocf(block(42), opaque(SIZE_MAX / 2)));
    lose_copy();
    lose_in_heap();
    NO_TAIL();
}
#else
static void use_the_rest(void)
{
    bool has_thrown = false;
    try {
        USE(tc_new(opaque(SIZE_MAX / 2)));
    } catch (const std::bad_alloc &) {
        has_thrown = true;
    }
    CHECK(has_thrown);
}
#endif
}

int main()
{
    OWN(free)(block(30));
    free(OWN(malloc)(31));
    own_delete(OWN(new)(32));
    kept[0] = OWN(malloc)(33);
    put((void **)kept[0], 34);
    use_the_rest();
    lose_plain();
    lose_aligned();
    lose_moved();
    lose_new();
    return finish();
}
