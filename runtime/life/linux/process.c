/* What the runtime learns from, and does to, the process as a whole. */
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "hook_support.h"
#include "runtime/hooks/linux/binding/other_heaps.h"
#include "runtime/hooks/linux/binding/rebind.h"
#include "runtime/host/platform.h"
#include "runtime/host/runtime.h"
#include "runtime/life/linux/attach.h"
#include "runtime/record/roots.h"
#include "runtime/stacks/own_stack.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/os/linux/proc.h"

extern void *__libc_stack_end __attribute__((weak));

__attribute__((constructor)) static void construct(void)
{
    if (ls_was_loaded_to_attach())
        return;
    ls_start_services();
    if (ls_runtime.mode != LS_STANDING_ASIDE)
        return;
    ls_settle_operators();
    if (ls_platform_rival())
        ls_yield_to_rival();
}

/* AddressSanitizer would otherwise end a program in which it does not come first. */
LS_HOOK_EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

const char *ls_platform_rival(void)
{
    static const char *const marks[][2] = {{"__asan_init", "AddressSanitizer"},
                                           {"__lsan_init", "LeakSanitizer"},
                                           {"__tsan_init", "ThreadSanitizer"},
                                           {"__msan_init", "MemorySanitizer"}};
    for (size_t i = 0; i < LS_COUNT_OF(marks); i++)
        if (ls_find_first(marks[i][0]).address)
            return marks[i][1];
    for (const struct link_map *module = ls_first_link_map(); module; module = module->l_next)
        if (strstr(module->l_name, "/vgpreload_"))
            return "Valgrind";
    return NULL;
}

/* LD_PRELOAD reaches every descendant, so the runtime must be able to sit idle under musl. */
ls_error ls_platform_obstacle(void)
{
    return ls_libc_link_map() ? NULL : "it is built for another C library than glibc";
}

/* The C library may not have set `environ` yet, so the kernel's vectors are read. */
void ls_platform_vectors(char *const **arguments, char *const **environment)
{
    static char *const none[] = {NULL};
    const uintptr_t *count = &__libc_stack_end ? __libc_stack_end : NULL;
    *arguments = count ? (char *const *)(count + 1) : none;
    *environment = __environ ? __environ : (count ? *arguments + *count + 1 : none);
    if (getauxval(AT_SECURE))
        *environment = none;
    if (ls_was_loaded_to_attach())
        *environment = ls_attach_environment();
}

void ls_platform_start(void)
{
    /* Other threads are running, so the hooks are bound in a way of their own. */
    if (ls_was_loaded_to_attach()) {
        ls_await_exit();
        return;
    }
    ls_redirect_libc();
    ls_hook_extended_calls();
    ls_settle_operators();
    ls_look_for_side_doors();
    ls_watch_other_heaps();
    ls_await_exit();
    ls_adopt_early_blocks();
}

void ls_platform_export(const char *assignment)
{
    size_t name_length = strcspn(assignment, "=") + 1;
    size_t count = 0;
    for (; __environ && __environ[count]; count++) {
        if (!strncmp(__environ[count], assignment, name_length)) {
            __environ[count] = (char *)assignment;
            return;
        }
    }
    char **longer = ls_memory_permanent((count + 2) * sizeof *longer);
    if (!longer || !__environ)
        return;
    memcpy(longer, __environ, count * sizeof *longer);
    longer[count] = (char *)assignment;
    /* putenv stores the program's blocks in it. */
    ls_roots_add((struct ls_range){(uintptr_t)longer, (uintptr_t)(longer + count + 1)});
    __environ = longer;
}

void ls_platform_unwind_to_caller(struct ls_registers *registers, uintptr_t function, uintptr_t sp)
{
    ls_unwind_to_caller(registers, function, sp);
}

/* "SIZE RESIDENT SHARED ...", in pages. */
struct ls_resident ls_platform_resident(void)
{
    char text[128];
    const char *at = text;
    ls_proc_read(text, sizeof text, "/proc/thread-self/statm");
    ls_proc_skip(&at, 1);
    int64_t total = (int64_t)(ls_proc_number(&at, 10) * ls_page_size());
    return (struct ls_resident){total, total - (int64_t)(ls_proc_number(&at, 10) * ls_page_size())};
}

uint64_t ls_quick_monotonic_ns(void)
{
    /* By name it might be a library that fakes the time, and allocates. */
    static int (*read_clock)(clockid_t, struct timespec *);
    if (!read_clock)
        read_clock = ls_find_in(ls_libc_link_map(), "clock_gettime").address;
    struct timespec now = {0};
    read_clock(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
