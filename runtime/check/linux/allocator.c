#include "hook_support.h"
#include "runtime/check/walk.h"
#include "scanner/libc/glibc/layout.h"
#include "scanner/libc/glibc/symbols.h"

/* Its functions lie together. Those that are not exported are called from those that are, or lie
 * among them, as the one does that empties the cache of a thread that ends. */
struct ls_range ls_allocator_code(void)
{
    static const char *const names[] = {"malloc_trim", "mallopt", "malloc_info"};
    if (!ls_next.is_glibc)
        return (struct ls_range){0};
    uintptr_t starts[LS_COUNT_OF(names) + 5] = {
        (uintptr_t)ls_next.malloc, (uintptr_t)ls_next.free, (uintptr_t)ls_next.calloc,
        (uintptr_t)ls_next.realloc, (uintptr_t)ls_next.posix_memalign};
    for (size_t i = 0; i < LS_COUNT_OF(names); i++)
        starts[5 + i] = (uintptr_t)ls_find_in(ls_libc_link_map(), names[i]).address;
    struct ls_range code = {UINTPTR_MAX, 0};
    for (size_t i = 0; i < LS_COUNT_OF(starts); i++)
        if (starts[i])
            code =
                (struct ls_range){ls_min(code.start, starts[i]), ls_max(code.end, starts[i] + 1)};
    return code;
}

/* The main thread's cache outlives it. */
ls_ranges ls_cache_owners(const struct ls_subject *subject, struct ls_arena *arena)
{
    const struct ls_libc *libc = subject->libc;
    ls_ranges locals = {0};
    ls_ranges_add(&locals, arena, ls_tls_of(libc, ls_descriptor_of(libc, libc->main_thread)));
    LS_FOR_EACH (thread, &subject->threads)
        ls_ranges_add(&locals, arena,
                      ls_tls_of(libc, ls_descriptor_of(libc, thread->thread_pointer)));
    ls_ranges_sort(&locals);
    return locals;
}
