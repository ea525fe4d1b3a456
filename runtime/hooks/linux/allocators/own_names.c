/* mimalloc and tcmalloc have a second name for each standard call, and mimalloc many variants. All
 * their arguments are words, so one shape of hook serves for each thing that they do. */
#include <string.h>

#include "runtime/hooks/linux/allocators/allocators.h"
#include "runtime/record/record.h"

typedef uintptr_t word;
typedef void *any_call(word a, word b, word c, word d, word e, word f);

#define PARAMETERS word a, word b, word c, word d, word e, word f
#define ARGUMENTS a, b, c, d, e, f

/* Each row: the name, the standard call that a report shows, and the size. */
#define ALLOCATING(ROW)                                \
    ROW(tc_malloc_skip_new_handler, MALLOC, a)         \
    ROW(mi_malloc_small, MALLOC, a)                    \
    ROW(mi_mallocn, MALLOC, product(a, b))             \
    ROW(mi_zalloc, CALLOC, a)                          \
    ROW(mi_zalloc_small, CALLOC, a)                    \
    ROW(mi_malloc_aligned, MEMALIGN, a)                \
    ROW(mi_malloc_aligned_at, MEMALIGN, a)             \
    ROW(mi_zalloc_aligned, CALLOC, a)                  \
    ROW(mi_zalloc_aligned_at, CALLOC, a)               \
    ROW(mi_calloc_aligned, CALLOC, product(a, b))      \
    ROW(mi_calloc_aligned_at, CALLOC, product(a, b))   \
    ROW(mi_heap_malloc, MALLOC, b)                     \
    ROW(mi_heap_malloc_small, MALLOC, b)               \
    ROW(mi_heap_mallocn, MALLOC, product(b, c))        \
    ROW(mi_heap_zalloc, CALLOC, b)                     \
    ROW(mi_heap_calloc, CALLOC, product(b, c))         \
    ROW(mi_heap_malloc_aligned, MEMALIGN, b)           \
    ROW(mi_heap_malloc_aligned_at, MEMALIGN, b)        \
    ROW(mi_heap_zalloc_aligned, CALLOC, b)             \
    ROW(mi_heap_zalloc_aligned_at, CALLOC, b)          \
    ROW(mi_heap_calloc_aligned, CALLOC, product(b, c)) \
    ROW(mi_heap_calloc_aligned_at, CALLOC, product(b, c))

/* These may call a new handler or throw, so the real call is made outside the hook's bracket. */
#define LIKE_NEW(ROW)                                   \
    ROW(mi_new, NEW, a)                                 \
    ROW(mi_new_n, NEW_ARRAY, product(a, b))             \
    ROW(mi_new_nothrow, NEW_NOTHROW, a)                 \
    ROW(mi_new_aligned, NEW_ALIGNED, a)                 \
    ROW(mi_new_aligned_nothrow, NEW_ALIGNED_NOTHROW, a) \
    ROW(mi_heap_alloc_new, NEW, b)                      \
    ROW(mi_heap_alloc_new_n, NEW_ARRAY, product(b, c))  \
    ROW(tc_new, NEW, a)                                 \
    ROW(tc_new_nothrow, NEW_NOTHROW, a)                 \
    ROW(tc_new_aligned, NEW_ALIGNED, a)                 \
    ROW(tc_new_aligned_nothrow, NEW_ALIGNED_NOTHROW, a) \
    ROW(tc_newarray, NEW_ARRAY, a)                      \
    ROW(tc_newarray_nothrow, NEW_ARRAY_NOTHROW, a)      \
    ROW(tc_newarray_aligned, NEW_ARRAY_ALIGNED, a)      \
    ROW(tc_newarray_aligned_nothrow, NEW_ARRAY_ALIGNED_NOTHROW, a)

/* Each row: the name, the old block, and the new size. */
#define RESIZING(ROW)                                 \
    ROW(mi_expand, a, b)                              \
    ROW(mi__expand, a, b)                             \
    ROW(mi_reallocn, a, product(b, c))                \
    ROW(mi_rezalloc, a, b)                            \
    ROW(mi_recalloc, a, product(b, c))                \
    ROW(mi_realloc_aligned, a, b)                     \
    ROW(mi_realloc_aligned_at, a, b)                  \
    ROW(mi_rezalloc_aligned, a, b)                    \
    ROW(mi_rezalloc_aligned_at, a, b)                 \
    ROW(mi_recalloc_aligned, a, product(b, c))        \
    ROW(mi_recalloc_aligned_at, a, product(b, c))     \
    ROW(mi_aligned_recalloc, a, product(b, c))        \
    ROW(mi_aligned_offset_recalloc, a, product(b, c)) \
    ROW(mi_heap_realloc, b, c)                        \
    ROW(mi_heap_reallocn, b, product(c, d))           \
    ROW(mi_heap_rezalloc, b, c)                       \
    ROW(mi_heap_recalloc, b, product(c, d))           \
    ROW(mi_heap_realloc_aligned, b, c)                \
    ROW(mi_heap_realloc_aligned_at, b, c)             \
    ROW(mi_heap_rezalloc_aligned, b, c)               \
    ROW(mi_heap_rezalloc_aligned_at, b, c)            \
    ROW(mi_heap_recalloc_aligned, b, product(c, d))   \
    ROW(mi_heap_recalloc_aligned_at, b, product(c, d))

#define WITH_REAL_CALLS(ROW) ALLOCATING(ROW) LIKE_NEW(ROW) RESIZING(ROW)

#define DECLARE_REAL(name, ...) static any_call *real_##name;
WITH_REAL_CALLS(DECLARE_REAL)

/* A size that overflows must not pass for a small one, or for 0. */
static size_t product(size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

#define DEFINE_ALLOCATING(name, hook, size)                           \
    static void *hook_##name(PARAMETERS)                              \
    {                                                                 \
        LS_ALLOCATE(LS_HOOK_##hook, size, 0, real_##name(ARGUMENTS)); \
        return block;                                                 \
    }
ALLOCATING(DEFINE_ALLOCATING)

#define DEFINE_LIKE_NEW(name, hook, size)                         \
    static void *hook_##name(PARAMETERS)                          \
    {                                                             \
        void *fresh = real_##name(ARGUMENTS);                     \
        LS_ALLOCATE(LS_HOOK_##hook, size, LS_BLOCK_ARRAY, fresh); \
        return block;                                             \
    }
LIKE_NEW(DEFINE_LIKE_NEW)

struct request {
    any_call *real;
    word words[6];
};

static void *call_real(void *block, size_t size, void *context)
{
    (void)block;
    (void)size;
    const struct request *request = context;
    const word *words = request->words;
    return request->real(words[0], words[1], words[2], words[3], words[4], words[5]);
}

LS_INLINE void *resize(struct ls_call call, struct ls_hook_frame frame, void *old, size_t size,
                       struct request request)
{
    void *block = old ? ls_resize_by(call, frame, old, size, call_real, &request)
                      : call_real(old, size, &request);
    if (!old && call.thread)
        block = ls_leave_allocated(call, frame, block, size);
    LS_KEEP_FRAME();
    return block;
}

#define RESIZE(old, size, real, ...)                                        \
    resize(LS_ENTER(LS_HOOK_REALLOC), LS_HOOK_FRAME(), (void *)(old), size, \
           (struct request){real, {__VA_ARGS__}})

#define DEFINE_RESIZING(name, old, size)                  \
    static void *hook_##name(PARAMETERS)                  \
    {                                                     \
        return RESIZE(old, size, real_##name, ARGUMENTS); \
    }
RESIZING(DEFINE_RESIZING)

/* The rest are made of other hooks, because their real calls do two things in one. */
#define STANDARD(type, hook) ((type)ls_malloc_hooks[LS_HOOK_##hook])

static void *free_unless(void *moved, void *old, size_t size)
{
    if (!moved && size)
        STANDARD(void (*)(void *), FREE)(old);
    return moved;
}

static void *hook_reallocf(void *old, size_t size)
{
    return free_unless(STANDARD(void *(*)(void *, size_t), REALLOC)(old, size), old, size);
}

static void *hook_mi_heap_reallocf(word heap, void *old, size_t size)
{
    return free_unless(hook_mi_heap_realloc(heap, (word)old, size, 0, 0, 0), old, size);
}

/* mi_new calls the new handler until it has made room, or else throws. */
static void *hook_mi_new_reallocn(word old, size_t count, size_t size)
{
    void *block;
    while (!(block = hook_mi_reallocn(old, count, size, 0, 0, 0)))
        ls_real_free(real_mi_new_n(count, size, 0, 0, 0, 0));
    return block;
}

static void *hook_mi_new_realloc(word old, size_t size)
{
    return hook_mi_new_reallocn(old, 1, size);
}

static char *hook_mi_heap_strndup(word heap, const char *text, size_t most)
{
    size_t length = text ? strnlen(text, most) : 0;
    char *copy = !text  ? NULL
                 : heap ? hook_mi_heap_malloc(heap, length + 1, 0, 0, 0, 0)
                        : STANDARD(char *(*)(size_t), MALLOC)(length + 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

static char *hook_mi_heap_strdup(word heap, const char *text)
{
    return hook_mi_heap_strndup(heap, text, PTRDIFF_MAX);
}

static char *hook_mi_strndup(const char *text, size_t most)
{
    return hook_mi_heap_strndup(0, text, most);
}

static char *hook_mi_strdup(const char *text)
{
    return hook_mi_heap_strndup(0, text, PTRDIFF_MAX);
}

static void hook_second_names(void)
{
    static const struct {
        enum ls_hook hook;
        const char *names[2];
    } alike[] = {
        {LS_HOOK_MALLOC, {"mi_malloc", "tc_malloc"}},
        {LS_HOOK_CALLOC, {"mi_calloc", "tc_calloc"}},
        {LS_HOOK_REALLOC, {"mi_realloc", "tc_realloc"}},
        {LS_HOOK_REALLOCARRAY, {"mi_reallocarray"}},
        {LS_HOOK_POSIX_MEMALIGN, {"mi_posix_memalign", "tc_posix_memalign"}},
        {LS_HOOK_ALIGNED_ALLOC, {"mi_aligned_alloc"}},
        {LS_HOOK_MEMALIGN, {"mi_memalign", "tc_memalign"}},
        {LS_HOOK_VALLOC, {"mi_valloc", "tc_valloc"}},
        {LS_HOOK_PVALLOC, {"mi_pvalloc", "tc_pvalloc"}},
    };
    /* What these are told beyond the block only saves the allocator a look-up. */
    static const char *const like_free[] = {"mi_free",
                                            "mi_free_size",
                                            "mi_free_aligned",
                                            "mi_free_size_aligned",
                                            "tc_free",
                                            "tc_cfree",
                                            "tc_free_sized",
                                            "tc_delete",
                                            "tc_delete_nothrow",
                                            "tc_delete_sized",
                                            "tc_delete_aligned",
                                            "tc_delete_aligned_nothrow",
                                            "tc_delete_sized_aligned",
                                            "tc_deletearray",
                                            "tc_deletearray_nothrow",
                                            "tc_deletearray_sized",
                                            "tc_deletearray_aligned",
                                            "tc_deletearray_aligned_nothrow",
                                            "tc_deletearray_sized_aligned"};
    for (size_t i = 0; i < LS_COUNT_OF(alike); i++)
        for (size_t k = 0; k < LS_COUNT_OF(alike[i].names) && alike[i].names[k]; k++)
            ls_take_over(alike[i].names[k], ls_malloc_hooks[alike[i].hook], NULL);
    for (size_t i = 0; i < LS_COUNT_OF(like_free); i++)
        ls_take_over(like_free[i], ls_malloc_hooks[LS_HOOK_FREE], NULL);
}

void ls_hook_own_names(void)
{
#define TAKE_OVER(name, ...) {#name, hook_##name, &real_##name},
    static const struct {
        const char *name;
        void *hook, *real;
    } rows[] = {WITH_REAL_CALLS(TAKE_OVER){"reallocf", hook_reallocf, NULL},
                {"mi_reallocf", hook_reallocf, NULL},
                {"mi_heap_reallocf", hook_mi_heap_reallocf, NULL},
                {"mi_new_realloc", hook_mi_new_realloc, NULL},
                {"mi_new_reallocn", hook_mi_new_reallocn, NULL},
                {"mi_strdup", hook_mi_strdup, NULL},
                {"mi_mbsdup", hook_mi_strdup, NULL},
                {"mi_strndup", hook_mi_strndup, NULL},
                {"mi_heap_strdup", hook_mi_heap_strdup, NULL},
                {"mi_heap_strndup", hook_mi_heap_strndup, NULL}};
    for (size_t i = 0; i < LS_COUNT_OF(rows); i++)
        ls_take_over(rows[i].name, rows[i].hook, rows[i].real);
    hook_second_names();
}
