/* The loader runs ifunc resolvers before it has relocated every module or filled in thread-local
 * variables, so the runtime cannot start for their calls. Until it can, the hooks forward to the
 * functions here, which keep a list of the blocks. They use no initialised pointer. */
#include <malloc.h>
#include <stdlib.h>

#include "runtime/record/adoption.h"
#include "scanner/libc/glibc/loader_state.h"

enum { MOST_EARLY_BLOCKS = 256 };

/* The start of each block is complemented, so that the list holds none alive. */
static struct {
    uintptr_t start;
    size_t size;
} early[MOST_EARLY_BLOCKS];
static size_t early_count;

static void *note(void *block, size_t size)
{
    if (block && early_count == MOST_EARLY_BLOCKS) {
        ls_lose_record("too many blocks were allocated before leakscan could start");
    } else if (block) {
        early[early_count].start = ~(uintptr_t)block;
        early[early_count++].size = size;
    }
    return block;
}

static void forget(void *block)
{
    for (size_t i = 0; i < early_count; i++)
        if (early[i].start == ~(uintptr_t)block)
            early[i] = early[--early_count];
}

static void *early_malloc(size_t size)
{
    return note(LS_NEXT(malloc)(size), size);
}

static void early_free(void *block)
{
    forget(block);
    LS_NEXT(free)(block);
}

static void *early_calloc(size_t count, size_t size)
{
    return note(LS_NEXT(calloc)(count, size), count * size);
}

static void *early_realloc(void *block, size_t size)
{
    void *moved = LS_NEXT(realloc)(block, size);
    if (moved || !size)
        forget(block);
    return note(moved, size);
}

static int early_posix_memalign(void **result, size_t alignment, size_t size)
{
    int error = LS_NEXT(posix_memalign)(result, alignment, size);
    note(error ? NULL : *result, size);
    return error;
}

static void *early_aligned_alloc(size_t alignment, size_t size)
{
    return note(LS_NEXT(aligned_alloc)(alignment, size), size);
}

static void *early_memalign(size_t alignment, size_t size)
{
    return note(LS_NEXT(memalign)(alignment, size), size);
}

static void *early_valloc(size_t size)
{
    return note(LS_NEXT(valloc)(size), size);
}

static void *early_pvalloc(size_t size)
{
    return note(LS_NEXT(pvalloc)(size), size);
}

bool ls_is_too_early(void)
{
    if (ls_is_relocated() && !ls_loader_is_busy())
        return false;
    /* Volatile, or the compiler may fetch these addresses from a table that is not relocated. */
    volatile struct ls_next *next = &ls_next;
    next->malloc = early_malloc;
    next->free = early_free;
    next->calloc = early_calloc;
    next->realloc = early_realloc;
    next->posix_memalign = early_posix_memalign;
    next->aligned_alloc = early_aligned_alloc;
    next->memalign = early_memalign;
    next->valloc = early_valloc;
    next->pvalloc = early_pvalloc;
    return true;
}

void ls_adopt_early_blocks(void)
{
    struct ls_call call = {.thread = early_count ? ls_thread_claim() : NULL,
                           .hook = LS_HOOK_MALLOC};
    if (!call.thread)
        return;
    for (size_t i = 0; i < early_count; i++)
        ls_adopt_block(call, LS_HOOK_FRAME(), (void *)~early[i].start, early[i].size, true);
    ls_leave(call);
}
