/* What the runtime learns from, and does to, the process as a whole. */
#include <crt_externs.h>
#include <mach/mach.h>
#include <string.h>
#include <unistd.h>

#include "runtime/hooks/darwin/interpose.h"
#include "runtime/host/platform.h"
#include "runtime/life/exit.h"
#include "runtime/options/settings.h"
#include "runtime/stacks/modules.h"
#include "scanner/libc/darwin/dyld.h"
#include "scanner/pages/darwin/regions.h"

pthread_key_t ls_thread_key;
const char ls_hook_places[LS_HOOK_COUNT] = {1};
struct ls_darwin ls_darwin;

static bool hooks_are_reached;

/* Only a call from another image can tell. */
static bool probe_hooks(void)
{
    char *(*volatile in_libc)(const char *) = strdup;
    char *block = in_libc("");
    bool reached = ls_current_thread();
    ls_free_recorded(block);
    return reached;
}

/* Nothing else would say that no check was made. A handler is not told the program's status. */
static void at_exit_without_hooks(void)
{
    int status = ls_last_check(0, LS_CALLER(), LS_AMONG_HANDLERS);
    if (status)
        exit(status);
}

__attribute__((constructor)) static void construct(void)
{
    if (!ls_start())
        return;
    hooks_are_reached = probe_hooks();
    if (hooks_are_reached)
        ls_adopt_zones();
    else
        atexit(at_exit_without_hooks);
    ls_start_services();
}

/* Later destructors still call free(), so an ending thread keeps its record. */
static void keep_record(void *thread)
{
    ls_set_current_thread(thread);
}

static struct ls_range image_around(uintptr_t address)
{
    struct ls_loaded_module module = {0};
    ls_module_at(address, &module);
    return module.span;
}

void ls_platform_bind(void)
{
    /* libmalloc aligns to 16 bytes, but a program may make any allocator the default zone. */
    ls_runtime.table.slot_shift = 3;
    if (pthread_key_create(&ls_thread_key, keep_record))
        ls_lose_record("no pthread key was left for leakscan");
    ls_dyld_watch(ls_modules_note_free);
    ls_darwin.libmalloc = image_around(ls_platform_allocator());
    ls_darwin.own_code = image_around((uintptr_t)construct);
}

const char *ls_platform_rival(void)
{
    for (struct ls_loaded_module module = {0}; ls_module_next(&module, NULL);) {
        if (strstr(module.path, "/libclang_rt.asan_"))
            return "AddressSanitizer";
        if (strstr(module.path, "/libclang_rt.lsan_"))
            return "LeakSanitizer";
        if (strstr(module.path, "/libclang_rt.tsan_"))
            return "ThreadSanitizer";
    }
    return NULL;
}

ls_error ls_platform_obstacle(void)
{
    return NULL;
}

void ls_platform_vectors(char *const **arguments, char *const **environment)
{
    static char *const none[] = {NULL};
    *arguments = *_NSGetArgv();
    *environment = issetugid() || !*_NSGetEnviron() ? none : *_NSGetEnviron();
}

/* dyld has done the rest, before any code ran. */
void ls_platform_start(void)
{
    ls_darwin.malloc_flags = ls_operators_are_replaced() ? LS_BLOCK_ARRAY : 0;
}

/* libSystem keeps its own account of the environment, so it must make the change. What that
 * allocates stays reachable. */
void ls_platform_export(const char *assignment)
{
    putenv((char *)assignment);
}

ls_error ls_platform_bypassed(void)
{
    if (!hooks_are_reached)
        return "dyld did not interpose malloc, so nothing was recorded; link or insert leakscan "
               "instead of loading it, into a program without the hardened runtime";
    if (ls_darwin.zone_was_not_listed)
        return "a malloc zone did not list its blocks";
    return ls_dyld_missed_an_image() ? "one of the program's images could not be read" : NULL;
}

/* Every zone is recorded. */
ls_error ls_platform_other_heap(void)
{
    return NULL;
}

void ls_platform_describe(struct ls_subject *subject, struct ls_arena *arena)
{
    subject->allocator_code = ls_platform_allocator();
    subject->tagged_pointers = true;
    ls_ranges_add(&subject->own_variables, arena, ls_darwin.own_code);
    /* With the other mappings these are scanned anyway. */
    LS_FOR_EACH (mapping, &subject->mappings)
        if (!ls_settings.options.use_mappings && ls_is_system_root(mapping))
            ls_ranges_add(&subject->registered, arena, mapping->range);
    ls_ranges_sort(&subject->registered);
}

/* Not malloc itself, which another library may have interposed. */
uintptr_t ls_platform_allocator(void)
{
    return (uintptr_t)malloc_get_all_zones;
}

/* Where one entry point jumps to another, the caller seems to be the first one's hook. */
bool ls_platform_in_allocator(uintptr_t address)
{
    return ls_range_has(ls_darwin.libmalloc, address) || ls_range_has(ls_darwin.own_code, address);
}

struct ls_resident ls_platform_resident(void)
{
    task_vm_info_data_t info = {0};
    mach_msg_type_number_t count = TASK_VM_INFO_REV1_COUNT;
    task_info(mach_task_self(), TASK_VM_INFO, (task_info_t)&info, &count);
    return (struct ls_resident){(int64_t)info.resident_size, (int64_t)info.internal};
}
