#include "scanner/libc/glibc/malloc.h"

#include "test/unit/unit.h"

enum { BINS = 127, NEXT = 2 * BINS + 2, TAIL = 5, HEAP = 8 << 20, HEAP_HEADER = 48 };

static uintptr_t data[1000];

/* `head` is the number of words before the bins. */
static void lay_out(uintptr_t *arena, size_t head, const uintptr_t *next)
{
    for (uintptr_t *bin = arena + head; bin < arena + head + 2 * (size_t)BINS; bin += 2)
        bin[0] = bin[1] = (uintptr_t)(bin - 2);
    arena[head + NEXT] = (uintptr_t)next;
}

static struct ls_range search(void)
{
    struct ls_piece everything = {{4096, UINTPTR_MAX}, 0};
    struct ls_space readable = {{&everything, 1, 1}};
    return ls_glibc_main_arena(
        (struct ls_range){(uintptr_t)data, (uintptr_t)(data + LS_COUNT_OF(data))}, &readable);
}

static void is_found_whole(size_t head, uintptr_t *further)
{
    uintptr_t *first = data + 300;
    memset(data, 0, sizeof data);
    CHECK_EQUAL(search().end, 0);
    lay_out(first, head, further ? further : first);
    if (further) {
        memset(further, 0, sizeof data);
        lay_out(further, head, first);
    }
    CHECK_EQUAL(search().start, first);
    CHECK_EQUAL(search().end, first + head + NEXT + TAIL);
    first[head + NEXT] = 0;
    CHECK_EQUAL(search().end, 0);
}

int main(void)
{
    char *heap = aligned_alloc(HEAP, HEAP);
    CHECK(heap);
    /* With fast bins and without. */
    const size_t heads[] = {14, 3};
    for (size_t i = 0; i < LS_COUNT_OF(heads); i++) {
        is_found_whole(heads[i], NULL);
        is_found_whole(heads[i], (uintptr_t *)(heap + HEAP_HEADER));
    }
    free(heap);
}
