/* <sanitizer/common_interface_defs.h>, which <sanitizer/lsan_interface.h> includes. */
#include <string.h>

#include "runtime/check/stack_printing.h"
#include "runtime/host/platform.h"
#include "runtime/life/exit.h"
#include "runtime/options/settings.h"
#include "runtime/output/destination.h"
#include "runtime/record/record.h"
#include "scanner/base/system.h"
#include "scanner/libc/modules.h"

/* A program may define some of these itself, also where it links the archive. */
#define REPLACEABLE LS_EXPORT __attribute__((weak))

LS_EXPORT void __sanitizer_set_report_path(const char *path)
{
    struct ls_arena arena = {0};
    char directory[LS_PATH_MAX];
    if (!path || !ls_start())
        return;
    /* The program may move to another folder before the report. */
    if (strcmp(path, "stdout") != 0 && strcmp(path, "stderr") != 0 &&
        !ls_system_working_directory(directory, sizeof directory))
        path = ls_absolute_path(&arena, directory, path);
    ls_report_to_path(path);
    ls_arena_release(&arena);
}

LS_EXPORT void __sanitizer_set_report_fd(void *fd)
{
    if (ls_start())
        ls_report_to_descriptor((int)(intptr_t)fd);
}

LS_EXPORT const char *__sanitizer_get_report_path(void)
{
    static char text[LS_PATH_MAX];
    struct ls_arena arena = {0};
    const char *path = ls_start() ? ls_log_path(ls_system_pid(), &arena) : NULL;
    if (path)
        ls_format(text, sizeof text, "%s", path);
    ls_arena_release(&arena);
    return path ? text : NULL;
}

LS_EXPORT void __sanitizer_set_death_callback(void (*callback)(void))
{
    ls_call_before_failing(callback);
}

REPLACEABLE void __sanitizer_report_error_summary(const char *summary)
{
    if (summary && ls_start())
        ls_print_line(summary);
}

LS_EXPORT int __sanitizer_acquire_crash_state(void)
{
    static atomic_bool is_taken;
    return !atomic_exchange(&is_taken, true);
}

LS_EXPORT void __sanitizer_print_stack_trace(void)
{
    struct ls_registers registers;
    ls_capture_registers(&registers);
    if (ls_start())
        ls_print_stack(&registers);
    LS_KEEP_FRAME();
}

/* `pc` is a return address. */
LS_EXPORT void __sanitizer_symbolize_pc(void *pc, const char *format, char *text, size_t size)
{
    if (size && ls_start())
        ls_describe_code((uintptr_t)pc - 1, format, text, size);
    else if (size)
        *text = '\0';
}

LS_EXPORT void __sanitizer_symbolize_global(void *data, const char *format, char *text, size_t size)
{
    if (size && ls_start())
        ls_describe_variable((uintptr_t)data, format, text, size);
    else if (size)
        *text = '\0';
}

LS_EXPORT int __sanitizer_get_module_and_offset_for_pc(void *pc, char *path, size_t size,
                                                       void **offset)
{
    struct ls_loaded_module module;
    if (!ls_start() || !ls_module_at((uintptr_t)pc, &module))
        return 0;
    if (path && size)
        ls_format(path, size, "%s", *module.path ? module.path : ls_settings.program);
    if (offset)
        *offset = (char *)pc - module.slide;
    return 1;
}

#define UNALIGNED(bits)                                                              \
    LS_EXPORT uint##bits##_t __sanitizer_unaligned_load##bits(const void *from)      \
    {                                                                                \
        uint##bits##_t value;                                                        \
        memcpy(&value, from, sizeof value);                                          \
        return value;                                                                \
    }                                                                                \
    LS_EXPORT void __sanitizer_unaligned_store##bits(void *to, uint##bits##_t value) \
    {                                                                                \
        memcpy(to, &value, sizeof value);                                            \
    }

UNALIGNED(16)
UNALIGNED(32)
UNALIGNED(64)

/* The rest is about AddressSanitizer's shadow memory and fake stacks, of which there are none. */

LS_EXPORT void __sanitizer_start_switch_fiber(void **fake_stack)
{
    if (fake_stack)
        *fake_stack = NULL;
}

LS_EXPORT void __sanitizer_finish_switch_fiber(void *fake_stack, const void **bottom, size_t *size)
{
    (void)fake_stack;
    if (bottom)
        *bottom = NULL;
    if (size)
        *size = 0;
}

#define ALWAYS(result, name)                      \
    REPLACEABLE intptr_t __sanitizer_##name(void) \
    {                                             \
        return result;                            \
    }

ALWAYS(1, verify_contiguous_container)
ALWAYS(1, verify_double_ended_contiguous_container)
ALWAYS(0, contiguous_container_find_bad_address)
ALWAYS(0, double_ended_contiguous_container_find_bad_address)
ALWAYS(0, annotate_contiguous_container)
ALWAYS(0, annotate_double_ended_contiguous_container)
ALWAYS(0, copy_contiguous_container_annotations)
ALWAYS(0, print_memory_profile)
ALWAYS(0, sandbox_on_notify)
ALWAYS(0, weak_hook_memcmp)
ALWAYS(0, weak_hook_memmem)
ALWAYS(0, weak_hook_strcasecmp)
ALWAYS(0, weak_hook_strcasestr)
ALWAYS(0, weak_hook_strcmp)
ALWAYS(0, weak_hook_strncasecmp)
ALWAYS(0, weak_hook_strncmp)
ALWAYS(0, weak_hook_strstr)
