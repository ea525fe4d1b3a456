/* Calls that an allocator has beyond the standard ones. Exporting hooks for them would change
 * programs that test whether they exist, so the allocator's own are rebound. */
#define LEAKSCAN_DEFINES_THE_CALLS
#include "leakscan.h"
#include "runtime/hooks/linux/allocators/allocators.h"
#include "runtime/hooks/linux/resource_hooks.h"
#include "runtime/record/record.h"
#include "runtime/stacks/own_stack.h"
#include "scanner/libc/glibc/symbols.h"

static struct {
    void *(*mallocx)(size_t size, int flags);
    void *(*rallocx)(void *block, size_t size, int flags);
    size_t (*xallocx)(void *block, size_t size, size_t extra, int flags);
    void (*dallocx)(void *block, int flags);
    void (*sdallocx)(void *block, size_t size, int flags);
} real;

static void *hook_mallocx(size_t size, int flags)
{
    LS_ALLOCATE(LS_HOOK_MALLOCX, size, 0, real.mallocx(size, flags));
    return block;
}

struct request {
    size_t extra, granted;
    int flags;
};

static void *move(void *block, size_t size, void *context)
{
    return real.rallocx(block, size, ((const struct request *)context)->flags);
}

static void *hook_rallocx(void *block, size_t size, int flags)
{
    struct request request = {.flags = flags};
    block = ls_resize_by(LS_ENTER(LS_HOOK_RALLOCX), LS_HOOK_FRAME(), block, size, move, &request);
    LS_KEEP_FRAME();
    return block;
}

static void *resize_in_place(void *block, size_t size, void *context)
{
    struct request *request = context;
    request->granted = real.xallocx(block, size, request->extra, request->flags);
    return request->granted >= size ? block : NULL;
}

static size_t hook_xallocx(void *block, size_t size, size_t extra, int flags)
{
    struct request request = {.extra = extra, .flags = flags};
    ls_resize_by(LS_ENTER(LS_HOOK_XALLOCX), LS_HOOK_FRAME(), block, size, resize_in_place,
                 &request);
    return request.granted;
}

/* The body of a hook that frees `block` by evaluating `real_call`. */
#define RELEASE(real_call)                                                \
    struct ls_call call = LS_ENTER(LS_HOOK_DALLOCX);                      \
    if (call.thread && !ls_prepare_to_free(call, LS_HOOK_FRAME(), block)) \
        return;                                                           \
    (real_call);                                                          \
    if (call.thread)                                                      \
    ls_leave(call)

static void hook_dallocx(void *block, int flags)
{
    RELEASE(real.dallocx(block, flags));
}

static void hook_sdallocx(void *block, size_t size, int flags)
{
    RELEASE(real.sdallocx(block, size, flags));
}

void (*const ls_extended_hooks[LS_HOOK_NEW - LS_HOOK_MALLOCX])(void) = {
    (void (*)(void))hook_mallocx,           (void (*)(void))hook_rallocx,
    (void (*)(void))hook_xallocx,           (void (*)(void))hook_dallocx,
    (void (*)(void))ls_hook_mmap,           (void (*)(void))ls_hook_mremap,
    (void (*)(void))ls_hook_pthread_create, (void (*)(void))ls_hook_thrd_create,
    (void (*)(void))leakscan_pool_alloc,    (void (*)(void))leakscan_pool_free};

void ls_hook_extended_calls(void)
{
    static const char *const like_free[] = {"free_sized", "free_aligned_sized", "cfree"};
    /* The C library's own versions call malloc by name. */
    static const char *const copying[] = {"strdup", "strndup", "wcsdup", "realpath"};
    if (!ls_next.allocator.end)
        return;
    ls_take_over("mallocx", hook_mallocx, &real.mallocx);
    /* jemalloc's first call starts leakscan, by mapping memory, so no other can have been missed.
     */
    if (real.mallocx && ls_is_called_from((uintptr_t)real.mallocx) == LS_YES)
        ls_note_side_door("mallocx");
    ls_take_over("rallocx", hook_rallocx, &real.rallocx);
    ls_take_over("xallocx", hook_xallocx, &real.xallocx);
    ls_take_over("dallocx", hook_dallocx, &real.dallocx);
    ls_take_over("sdallocx", hook_sdallocx, &real.sdallocx);
    for (size_t i = 0; i < LS_COUNT_OF(like_free); i++)
        ls_take_over(like_free[i], ls_malloc_hooks[LS_HOOK_FREE], NULL);
    for (size_t i = 0; i < LS_COUNT_OF(copying); i++)
        ls_take_over(copying[i], ls_find_in(ls_libc_link_map(), copying[i]).address, NULL);
    ls_take_over("mi_realpath", ls_find_in(ls_libc_link_map(), "realpath").address, NULL);
    ls_hook_own_names();
    ls_hook_bulk_frees();
}
