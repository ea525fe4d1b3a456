#include "scanner/libc/modules.h"

#include <libproc.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>

#include "scanner/base/darwin/call.h"
#include "scanner/base/system.h"
#include "scanner/libc/darwin/dyld.h"
#include "scanner/libc/darwin/image_list.h"
#include "scanner/os/darwin/mach.h"

/* From <mach-o/dyld_priv.h>. */
const char *dyld_image_path_containing_address(const void *address);
const void *_dyld_get_shared_cache_range(size_t *length);

/* The start of dyld_all_image_infos, which debuggers rely on. */
struct debugger_interface {
    uint32_t version, image_count;
    const void *images, *notifier;
    bool detached_from_cache, system_initialized;
    const void *dyld_header;
};

static struct ls_image_list images;
static const void *dyld_header;
static void (*on_unloading)(const void *handle);
static atomic_bool missed;

/* dyld holds its lock around both of these. */
static void image_added(const struct mach_header *header, intptr_t slide)
{
    (void)slide;
    const char *path =
        header->filetype == MH_EXECUTE ? "" : dyld_image_path_containing_address(header);
    if (!ls_image_list_add(&images, header, path ? path : "(unknown image)"))
        missed = true;
}

static void image_removed(const struct mach_header *header, intptr_t slide)
{
    (void)slide;
    const void *handle = ls_image_list_remove(&images, header);
    if (handle)
        on_unloading(handle);
}

static const void *find_dyld(void)
{
    task_dyld_info_data_t info;
    mach_msg_type_number_t count = TASK_DYLD_INFO_COUNT;
    if (task_info(mach_task_self(), TASK_DYLD_INFO, (task_info_t)&info, &count) != KERN_SUCCESS ||
        !info.all_image_info_addr)
        return NULL;
    return ((const struct debugger_interface *)info.all_image_info_addr)->dyld_header;
}

void ls_dyld_watch(void (*unloading)(const void *handle))
{
    size_t length = 0;
    uintptr_t start = (uintptr_t)_dyld_get_shared_cache_range(&length);
    ls_shared_cache = (struct ls_range){start, start + length};
    on_unloading = unloading;
    dyld_header = find_dyld();
    missed = !ls_image_list_add(&images, dyld_header, "/usr/lib/dyld");
    _dyld_register_func_for_remove_image(image_removed);
    _dyld_register_func_for_add_image(image_added);
}

bool ls_dyld_missed_an_image(void)
{
    return missed;
}

bool ls_module_at(uintptr_t address, struct ls_loaded_module *module)
{
    return ls_image_list_find(&images, address, module);
}

/* An image leaves the list before it is unmapped, so neither of these needs `readable`. */
bool ls_module_image(const struct ls_loaded_module *module, const ls_ranges *readable,
                     struct ls_image *image)
{
    (void)readable;
    return !ls_image_open_loaded(image, (const void *)module->span.start, module->slide);
}

bool ls_module_next(struct ls_loaded_module *module, const ls_ranges *readable)
{
    (void)readable;
    return ls_image_list_next(&images, module);
}

struct ls_range ls_loader_span(void)
{
    struct ls_loaded_module dyld = {0};
    ls_module_at((uintptr_t)dyld_header, &dyld);
    return dyld.span;
}

void ls_executable_path(char *path, size_t size)
{
    uint32_t room = (uint32_t)ls_min(size, PROC_PIDPATHINFO_MAXSIZE);
    if (LS_CALL(proc_pidpath(ls_system_pid(), path, room)) <= 0)
        *path = '\0';
}

/* dyld's own records are never read. */
void ls_modules_await_readers(void)
{
}
