/* What glibc says of the threads of this process, while they run. */
#include "scanner/libc/glibc/own_threads.h"

#include <linux/futex.h>
#include <sys/resource.h>

#include "scanner/base/file.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/layout.h"
#include "scanner/libc/glibc/symbols.h"

extern void *__libc_stack_end __attribute__((weak));

static struct ls_libc own;
static unsigned *thread_count;

static const uint32_t *own_constant(void *unused, const char *name)
{
    (void)unused;
    return ls_find_first(name).address;
}

/* A file that has been replaced since it was loaded leaves the layout unknown. */
static void learn_from_libpthread(uintptr_t loader_state)
{
    struct ls_loaded_module module;
    struct ls_image loaded, file;
    struct ls_bytes bytes;
    if (!ls_module_at((uintptr_t)ls_find_in_glibc("pthread_create").address, &module) ||
        !ls_module_image(&module, NULL, &loaded) || ls_file_map(module.path, &bytes))
        return;
    if (!ls_image_open_file(&file, bytes) && ls_image_same_build(&file, &loaded))
        ls_glibc_learn_older_layout(&own, loader_state, &file, module.slide);
    ls_file_unmap(&bytes);
    thread_count = (unsigned *)own.thread_count;
}

void ls_threads_initialize(void)
{
    void (*static_tls)(size_t *, size_t *) = ls_find_first("_dl_get_tls_static_info").address;
    if (static_tls)
        static_tls(&own.static_size, &own.static_alignment);
    own.main_thread = ls_thread_pointer();
    own.stack_end = (uintptr_t)__libc_stack_end;
    thread_count = ls_find_first("__nptl_nthreads").address;
    uintptr_t loader_state = (uintptr_t)ls_find_first("_rtld_global").address;
    if (thread_count)
        ls_glibc_learn_layout(&own, loader_state, own_constant, NULL);
    else
        learn_from_libpthread(loader_state);
    /* Loaded late, leakscan may start on any thread. The main one is the last of its list. */
    uintptr_t descriptor = ls_descriptor_of(&own, own.main_thread);
    if (own.descriptor_size && own.user_stacks &&
        ls_glibc_stack(&own, descriptor, (const void *)descriptor, ls_page_size()).end) {
        uintptr_t last = ((const uintptr_t *)own.user_stacks)[1];
        own.main_thread = last == own.user_stacks ? 0 : last - own.list - ls_descriptor_of(&own, 0);
    }
}

const char *ls_single_threaded_flag(void)
{
    static const char never = 0;
    const char *flag = ls_find_first("__libc_single_threaded").address;
    return flag ? flag : &never;
}

unsigned *ls_thread_count(void)
{
    return thread_count;
}

/* glibc puts a new thread at the head of a list. Asked to move no waiter, futex only compares. */
uintptr_t ls_thread_stored_at(const void *place)
{
    const uintptr_t lists[] = {own.used_stacks, own.user_stacks};
    for (size_t i = 0; own.descriptor_size && i < LS_COUNT_OF(lists); i++) {
        uintptr_t newest = lists[i] ? *(const volatile uintptr_t *)lists[i] - own.list : 0;
        if (newest &&
            !ls_syscall(SYS_futex, place, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &own, (uint32_t)newest))
            return newest;
    }
    return 0;
}

const struct ls_libc *ls_own_libc(void)
{
    struct ls_image image;
    if (!own.module.handle && ls_libc_link_map() &&
        ls_module_at((uintptr_t)ls_libc_link_map()->l_ld, &own.module) &&
        ls_module_image(&own.module, NULL, &image))
        own.tls_size = ls_image_layout(&image).tls_size;
    return &own;
}

bool ls_threads_are_several(void)
{
    return !thread_count || __atomic_load_n(thread_count, __ATOMIC_RELAXED) > 1;
}

bool ls_threads_are_miscounted(void)
{
    /* A folder has two links, and one for each folder in it. */
    struct ls_file_status threads;
    return ls_threads_are_several() && ls_system_path_status("/proc/self/task", &threads) == 0 &&
           threads.links == 3;
}

struct ls_range ls_own_stack(void)
{
    uintptr_t descriptor = ls_descriptor_of(&own, ls_thread_pointer());
    if (ls_thread_pointer() != own.main_thread)
        return ls_glibc_stack(&own, descriptor, (const void *)descriptor, ls_page_size());
    /* The kernel keeps other mappings out of the room that the limit reserves. */
    struct rlimit limit = {0};
    ls_syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    return (struct ls_range){own.stack_end - ls_min(limit.rlim_cur, LS_LARGEST_MAIN_STACK),
                             own.stack_end};
}

uintptr_t *ls_own_argument(void)
{
    return own.descriptor_size
               ? (uintptr_t *)(ls_descriptor_of(&own, ls_thread_pointer()) + own.argument)
               : NULL;
}
