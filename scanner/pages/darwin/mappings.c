#include "scanner/pages/mappings.h"

#include <libproc.h>
#include <mach/mach.h>
#include <sys/mman.h>

#include "scanner/base/darwin/call.h"
#include "scanner/base/system.h"
#include "scanner/os/darwin/mach.h"
#include "scanner/pages/darwin/regions.h"

#define AGREES(name, value) static_assert(VM_##name == (value), "VM_" #name " has changed");
LS_MACH_CONSTANTS(AGREES)

struct ls_range ls_shared_cache;

kern_return_t ls_region_from(uintptr_t address, struct ls_region_info *region)
{
    vm_address_t start = address;
    vm_size_t size = 0;
    /* The deepest level to descend to, and afterwards the level of the region. */
    region->depth = UINT16_MAX;
    mach_msg_type_number_t count = VM_REGION_SUBMAP_SHORT_INFO_COUNT_64;
    kern_return_t result = vm_region_recurse_64(mach_task_self(), &start, &size, &region->depth,
                                                (vm_region_recurse_info_t)&region->info, &count);
    region->range = (struct ls_range){start, start + size};
    return result;
}

static const char *file_at(uintptr_t address, struct ls_arena *arena)
{
    char path[MAXPATHLEN];
    long length = LS_CALL(proc_regionfilename(ls_system_pid(), address, path, sizeof path));
    return length > 0 ? ls_arena_text(arena, path, strnlen(path, (size_t)length)) : "";
}

static struct ls_mapping describe(const struct ls_region_info *found, struct ls_arena *arena)
{
    struct ls_mach_region region = {
        .range = found->range,
        .tag = found->info.user_tag,
        .has_file = found->info.external_pager,
        .shared_with_children = found->info.inheritance == VM_INHERIT_SHARE,
        .nested = found->depth > 0,
        .in_shared_cache = ls_range_has(ls_shared_cache, found->range.start)};
    struct ls_mapping mapping = {.readable = found->info.protection & VM_PROT_READ,
                                 .writable = found->info.protection & VM_PROT_WRITE,
                                 .executable = found->info.protection & VM_PROT_EXECUTE};
    ls_classify_region(&region, &mapping);
    if (region.has_file && !*mapping.name)
        mapping.name = file_at(region.range.start, arena);
    return mapping;
}

ls_error ls_mappings_read(ls_mappings *mappings, struct ls_arena *arena)
{
    struct ls_region_info region;
    kern_return_t result;
    for (uintptr_t reached = 0; (result = ls_region_from(reached, &region)) == KERN_SUCCESS;
         reached = region.range.end) {
        /* Our own arena grows meanwhile, and may be joined to a region that was already listed. */
        region.range.start = ls_max(region.range.start, reached);
        if (region.range.end <= reached)
            return "the system lists its memory regions out of order";
        LS_PUSH(arena, mappings, describe(&region, arena));
    }
    if (result != KERN_INVALID_ADDRESS || !mappings->count)
        return ls_arena_format(arena, "cannot list memory regions: %s", mach_error_string(result));
    return NULL;
}

/* No copy is ever taken here: see ls_task_copy(). */
bool ls_mappings_were_copied(const ls_mappings *original, struct ls_arena *arena)
{
    (void)original;
    (void)arena;
    return false;
}

bool ls_mappings_make_private(struct ls_range range)
{
    return LS_CALL(mmap((void *)range.start, range.end - range.start, PROT_READ | PROT_WRITE,
                        MAP_FIXED | MAP_PRIVATE | MAP_ANON, -1, 0)) >= 0;
}

bool ls_is_readable(uintptr_t address)
{
    char byte;
    vm_size_t size = 0;
    return vm_read_overwrite(mach_task_self(), address, sizeof byte, (vm_address_t)&byte, &size) ==
           KERN_SUCCESS;
}
