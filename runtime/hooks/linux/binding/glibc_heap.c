/* A module loaded with RTLD_DEEPBIND finds glibc's malloc, whichever allocator the rest of the
 * program uses. It is left on that heap, as it is alone, but its calls are counted. */
#include <malloc.h>
#include <stdlib.h>

#include "hook_support.h"
#include "runtime/hooks/linux/binding/other_heaps.h"
#include "runtime/hooks/linux/binding/rebind.h"
#include "runtime/host/platform.h"
#include "runtime/threads/thread.h"

/* clang-format off */
#define FUNCTIONS(ROW)                                                  \
    ROW(malloc) ROW(calloc) ROW(realloc) ROW(free) ROW(posix_memalign)  \
    ROW(aligned_alloc) ROW(memalign) ROW(valloc) ROW(pvalloc)
/* clang-format on */

#define FIELD(name) __typeof__(name) *(name);
static struct {
    FUNCTIONS(FIELD)
} real;

/* A sum over the live blocks, so that a free of some other block does not make up for one. */
static _Atomic uint64_t balance;

/* What comes after leakscan may be a wrapper that ends here, for blocks that are recorded. */
static void count(const void *block, int sign, const void *caller)
{
    const struct ls_thread *thread = ls_current_thread();
    if (block && !(thread && (thread->phase || thread->in_library)) &&
        !ls_platform_in_allocator((uintptr_t)caller))
        balance += (uint64_t)sign * (~(uintptr_t)block * 0x9e3779b97f4a7c15);
}

#define COUNT(block, sign) count(block, sign, __builtin_return_address(0))

#define COUNTED(name, parameters, ...)        \
    static void *counted_##name parameters    \
    {                                         \
        void *block = real.name(__VA_ARGS__); \
        COUNT(block, 1);                      \
        return block;                         \
    }

COUNTED(malloc, (size_t size), size)
COUNTED(calloc, (size_t number, size_t size), number, size)
COUNTED(aligned_alloc, (size_t alignment, size_t size), alignment, size)
COUNTED(memalign, (size_t alignment, size_t size), alignment, size)
COUNTED(valloc, (size_t size), size)
COUNTED(pvalloc, (size_t size), size)

static void *counted_realloc(void *block, size_t size)
{
    void *moved = real.realloc(block, size);
    COUNT(moved || !size ? block : NULL, -1);
    COUNT(moved, 1);
    return moved;
}

static int counted_posix_memalign(void **result, size_t alignment, size_t size)
{
    int error = real.posix_memalign(result, alignment, size);
    COUNT(error ? NULL : *result, 1);
    return error;
}

static void counted_free(void *block)
{
    COUNT(block, -1);
    real.free(block);
}

#define REBIND(name)                 \
    found = ls_find_in(libc, #name); \
    real.name = found.address;       \
    if (found.symbol)                \
        list[listed++] = (struct ls_rebinding){found.symbol, (uintptr_t)counted_##name};

void ls_watch_glibc_heap(void)
{
    const struct link_map *libc = ls_libc_link_map();
    struct ls_rebinding list[sizeof real / sizeof real.malloc];
    struct ls_definition found;
    size_t listed = 0;
    FUNCTIONS(REBIND)
    ls_rebind_symbols(libc, list, listed);
}

bool ls_glibc_heap_is_in_use(void)
{
    return balance != 0;
}
