#include "scanner/pages/darwin/regions.h"

static const char malloc_name[] = "malloc zone";

static const struct {
    unsigned tag;
    const char *name;
} system_roots[] = {{LS_MEMORY_FOUNDATION, "Foundation's memory"},
                    {LS_MEMORY_OS_ALLOC_ONCE, "libSystem's memory"},
                    {LS_MEMORY_LIBDISPATCH, "libdispatch's memory"}};

static bool is_malloc_tag(unsigned tag)
{
    return tag >= LS_MEMORY_MALLOC && tag <= LS_MEMORY_MALLOC_PROB_GUARD && tag != LS_MEMORY_SBRK &&
           tag != LS_MEMORY_ANALYSIS_TOOL;
}

/* Reading a device's memory can have effects, and a tool's holds the addresses of all blocks. */
static bool is_foreign_tag(unsigned tag)
{
    return tag == LS_MEMORY_IOKIT || tag == LS_MEMORY_IOSURFACE || tag == LS_MEMORY_IOACCELERATOR ||
           tag == LS_MEMORY_ANALYSIS_TOOL ||
           (tag >= LS_MEMORY_ROSETTA && tag <= LS_MEMORY_ROSETTA_10);
}

static enum ls_mapping_kind kind_of(const struct ls_mach_region *region)
{
    if (region->in_shared_cache)
        return LS_MAPPING_FILE;
    if (region->nested || is_foreign_tag(region->tag))
        return LS_MAPPING_FOREIGN;
    if (region->shared_with_children)
        return region->has_file ? LS_MAPPING_FOREIGN : LS_MAPPING_SHARED_MEMORY;
    return region->has_file ? LS_MAPPING_FILE : LS_MAPPING_ANONYMOUS;
}

static const char *name_of(const struct ls_mach_region *region)
{
    if (region->in_shared_cache)
        return "dyld's shared cache";
    if (is_malloc_tag(region->tag))
        return malloc_name;
    for (size_t i = 0; i < LS_COUNT_OF(system_roots); i++)
        if (region->tag == system_roots[i].tag)
            return system_roots[i].name;
    return region->tag == LS_MEMORY_STACK ? "a thread's memory" : "";
}

void ls_classify_region(const struct ls_mach_region *region, struct ls_mapping *mapping)
{
    mapping->range = region->range;
    mapping->kind = kind_of(region);
    mapping->name = name_of(region);
}

bool ls_is_malloc_mapping(const struct ls_mapping *mapping)
{
    return mapping->name == malloc_name;
}

bool ls_is_system_root(const struct ls_mapping *mapping)
{
    for (size_t i = 0; i < LS_COUNT_OF(system_roots); i++)
        if (mapping->name == system_roots[i].name)
            return true;
    return false;
}

/* Writing to a page of a private file makes a copy that is no longer external. */
bool ls_page_was_written(int disposition)
{
    return disposition & LS_PAGE_QUERY_PAGE_DIRTY ||
           (ls_page_has_contents(disposition) && !(disposition & LS_PAGE_QUERY_PAGE_EXTERNAL));
}

bool ls_page_has_contents(int disposition)
{
    return disposition & (LS_PAGE_QUERY_PAGE_PRESENT | LS_PAGE_QUERY_PAGE_PAGED_OUT);
}

bool ls_page_is_resident(int disposition)
{
    return disposition & LS_PAGE_QUERY_PAGE_PRESENT;
}
