/* The calls about pools in leakscan.h and leakscan/valgrind.h. */
#define LEAKSCAN_DEFINES_THE_CALLS
#include "include/leakscan/valgrind.h"

#include "runtime/output/standard_error.h"
#include "runtime/resources/pools.h"
#include "runtime/resources/ranges.h"
#include "scanner/base/output.h"

/* A loop may make the same mistake millions of times. */
static LS_NOINLINE void warn_once(enum ls_pool_misuse misuse, uintptr_t pool, uintptr_t object)
{
    static const char *const faults[] = {
        [LS_GIVEN_TWICE] = "was given out twice without being given back; the second one counts",
        [LS_IN_NO_MEMORY] = "lies outside any known memory, and is left out",
        [LS_NOT_IN_POOL] = "was given back, but is not one of its live objects"};
    static atomic_bool said[LS_COUNT_OF(faults)];
    char line[256];
    if (!atomic_exchange(&said[misuse], true))
        ls_write_all(ls_standard_error(false), line,
                     ls_format(line, sizeof line,
                               "leakscan: warning: the object at 0x%lx of pool 0x%lx %s\n",
                               (unsigned long)object, (unsigned long)pool, faults[misuse]));
}

static enum ls_pool_misuse carry_out(struct ls_pool_call call, int request, size_t b, size_t c,
                                     size_t d)
{
    switch (request) {
    case LEAKSCAN_MEMPOOL_ALLOC:
        return b ? ls_pool_allocate(call, b, c) : LS_WELL_USED;
    case LEAKSCAN_MEMPOOL_FREE:
        return b ? ls_pool_give_back(call, b) : LS_WELL_USED;
    case LEAKSCAN_MEMPOOL_CHANGE:
        return ls_pool_change(call, b, c, d);
    case LEAKSCAN_MEMPOOL_TRIM:
        ls_pool_trim(call, (struct ls_range){b, b + ls_min(c, ~b)});
        break;
    case LEAKSCAN_MOVE_MEMPOOL:
        ls_pool_rename(call, b);
        break;
    case LEAKSCAN_CREATE_MEMPOOL:
        ls_pool_create(call, d & LEAKSCAN_MEMPOOL_AUTO_FREE);
        break;
    case LEAKSCAN_DESTROY_MEMPOOL:
        ls_pool_destroy(call);
        break;
    default:
        break;
    }
    return LS_WELL_USED;
}

/* Its arguments are the pool and those of Valgrind's request about one. */
static LS_NOINLINE size_t serve(struct ls_hook_frame frame, int request, const size_t words[4])
{
    bool allocates = request == LEAKSCAN_MEMPOOL_ALLOC;
    struct ls_call call =
        ls_enter(allocates ? LS_HOOK_POOL_ALLOC : LS_HOOK_POOL_FREE, (const void *)frame.record[1]);
    if (!call.thread)
        return 0;
    if (call.outer_phase == LS_IN_RECORDS)
        ls_lose_record(LS_LOST_IN_HANDLER);
    if (!ls_call_enters_records(call))
        return 0;
    bool needs_stack = allocates || ls_runtime.profile;
    struct ls_pool_call about = {
        call.thread, needs_stack ? ls_capture(call.thread, frame, call.hook) : 0, words[0]};
    enum ls_pool_misuse misuse = carry_out(about, request, words[1], words[2], words[3]);
    bool exists = request == LEAKSCAN_MEMPOOL_EXISTS && ls_pool_exists(about);
    ls_leave(call);
    if (misuse)
        warn_once(misuse, words[0], words[1]);
    return exists;
}

/* The words lie in the caller's frame, which therefore stays. */
#define SERVE(request, ...) serve(LS_HOOK_FRAME(), request, (const size_t[4]){__VA_ARGS__})

void leakscan_pool_alloc(const void *pool, const void *block, size_t size)
{
    SERVE(LEAKSCAN_MEMPOOL_ALLOC, (size_t)pool, (size_t)block, size);
}

void leakscan_pool_free(const void *pool, const void *block)
{
    SERVE(LEAKSCAN_MEMPOOL_FREE, (size_t)pool, (size_t)block);
}

void leakscan_pool_reset(const void *pool)
{
    SERVE(LEAKSCAN_MEMPOOL_TRIM, (size_t)pool);
}

size_t leakscan_valgrind_request(int request, size_t a, size_t b, size_t c, size_t d)
{
    switch (request) {
    case LEAKSCAN_MALLOCLIKE_BLOCK:
        return SERVE(LEAKSCAN_MEMPOOL_ALLOC, LS_MALLOCLIKE_POOL, a, b);
    case LEAKSCAN_FREELIKE_BLOCK:
        return SERVE(LEAKSCAN_MEMPOOL_FREE, LS_MALLOCLIKE_POOL, a);
    case LEAKSCAN_RESIZEINPLACE_BLOCK:
        return SERVE(LEAKSCAN_MEMPOOL_CHANGE, LS_MALLOCLIKE_POOL, a, a, c);
    default:
        return SERVE(request, a, b, c, d);
    }
}
