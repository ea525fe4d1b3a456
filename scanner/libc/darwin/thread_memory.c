/* Threads as libpthread keeps them. The thread pointer is the pthread_t. Its functions take a lock
 * to tell of another thread, so the record is read directly. */
#include <crt_externs.h>
#include <libproc.h>
#include <limits.h>
#include <pthread.h>

#include "cpu.h"
#include "scanner/base/darwin/call.h"
#include "scanner/base/system.h"
#include "scanner/libc/darwin/image_list.h"
#include "scanner/libc/darwin/thread_memory.h"
#include "scanner/libc/threads.h"

/* From <pthread/private.h>; it exists for debuggers. */
extern const struct {
    uint16_t version, keys_offset;
} pthread_layout_offsets;

/* The system's own keys, then the program's. */
enum { KEY_COUNT = 256 + PTHREAD_KEYS_MAX };

/* The word of the record that holds the top of the stack, before its bottom; or 0. */
static size_t stack_field;
static struct ls_range initial_vectors;

static void find_stack_field(void)
{
    const uintptr_t *record = (const uintptr_t *)pthread_self();
    uintptr_t top = (uintptr_t)pthread_get_stackaddr_np(pthread_self());
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    size_t words = pthread_layout_offsets.keys_offset / sizeof *record;
    for (size_t i = 1; !stack_field && i + 1 < words; i++)
        if (record[i] == top && record[i + 1] && record[i + 1] < here && here < top)
            stack_field = i;
}

void ls_threads_initialize(void)
{
    find_stack_field();
    /* The kernel puts the environment right after the arguments. */
    char **end = *_NSGetArgv() + *_NSGetArgc() + 1;
    while (*end)
        end++;
    initial_vectors = (struct ls_range){(uintptr_t)*_NSGetArgv(), (uintptr_t)end};
}

/* Only this process can be a subject here, so there is nothing to tell apart. */
struct ls_libc {
    char unused;
};

const struct ls_libc *ls_own_libc(void)
{
    static const struct ls_libc own;
    return &own;
}

ls_error ls_libc_mystery(const struct ls_libc *libc)
{
    (void)libc;
    return NULL;
}

uintptr_t ls_thread_pointer(void)
{
    return (uintptr_t)pthread_self();
}

uintptr_t ls_thread_pointer_from_keys(uintptr_t keys)
{
    return keys ? ls_align_down(keys, sizeof keys) - pthread_layout_offsets.keys_offset : 0;
}

static const uintptr_t *keys_of(uintptr_t thread)
{
    return (const uintptr_t *)(thread + pthread_layout_offsets.keys_offset);
}

/* Empty for a thread that libpthread did not make, or has yet to set up. */
static struct ls_range record_of(uintptr_t thread, const struct ls_space *memory)
{
    struct ls_range record = {thread, (uintptr_t)(keys_of(thread) + KEY_COUNT)};
    bool valid = thread && ls_space_piece(memory, record) && keys_of(thread)[0] == thread;
    return valid ? record : (struct ls_range){0};
}

/* A stack that is not known is scanned whole, as any other mapping. */
static struct ls_range stack_of(uintptr_t thread)
{
    const uintptr_t *field = (const uintptr_t *)thread + stack_field;
    return stack_field && field[1] < field[0] ? (struct ls_range){field[1], field[0]}
                                              : (struct ls_range){0};
}

struct ls_range ls_own_stack(void)
{
    return stack_of(ls_thread_pointer());
}

/* libpthread does not tell where, and a guess must not be written to. */
uintptr_t *ls_own_argument(void)
{
    return NULL;
}

struct ls_thread_memory ls_thread_memory(uintptr_t thread_pointer, struct ls_address_space space)
{
    struct ls_thread_memory memory = {.tls = record_of(thread_pointer, space.memory)};
    if (memory.tls.end)
        memory.stack = stack_of(thread_pointer);
    memory.first_frame = memory.stack.end;
    memory.gap = LS_RED_ZONE;
    return memory;
}

/* dyld gets the block from malloc at the thread's first use, and keeps it under a key. */
uintptr_t ls_thread_module_tls(uintptr_t thread_pointer, const struct ls_loaded_module *module,
                               struct ls_address_space space)
{
    struct ls_image image;
    if (!record_of(thread_pointer, space.memory).end || !ls_module_image(module, NULL, &image))
        return 0;
    uint32_t key = ls_image_tls_key(&image);
    return key && key < KEY_COUNT ? keys_of(thread_pointer)[key] : 0;
}

struct ls_range ls_initial_vectors(struct ls_address_space space)
{
    (void)space;
    return initial_vectors;
}

/* There is nothing to find. An ended thread's stack is unmapped, not kept for reuse, and a record
 * with an argument or a result in it lies in a mapping that is scanned. */
void ls_idle_threads_find(struct ls_idle_threads *idle, const ls_ranges *running,
                          struct ls_address_space space, struct ls_arena *arena)
{
    (void)running;
    (void)space;
    (void)arena;
    *idle = (struct ls_idle_threads){0};
}

bool ls_threads_are_several(void)
{
    struct proc_taskinfo info;
    return LS_CALL(proc_pidinfo(ls_system_pid(), PROC_PIDTASKINFO, 0, &info, sizeof info)) !=
               sizeof info ||
           info.pti_threadnum > 1;
}

/* The count is the kernel's own. */
bool ls_threads_are_miscounted(void)
{
    return false;
}
