/* Mach answers for each page of shared memory, and ls_pages_written() leaves out the holes. */
#include "scanner/pages/readable.h"

static void add(void *context, struct ls_range range)
{
    struct ls_readable *readable = context;
    ls_ranges_add(&readable->ranges, readable->arena, range);
    ls_ranges_add(&readable->pages->shared, readable->arena, range);
}

static void add_if_in_memory(void *context, struct ls_range range)
{
    ls_pages_in_memory(range, add, context);
}

void ls_readable_add_shared(struct ls_readable *readable, const ls_ranges *registered,
                            const ls_ranges *ignored)
{
    LS_FOR_EACH (mapping, readable->mappings) {
        if (mapping->readable && mapping->kind == LS_MAPPING_FOREIGN)
            ls_ranges_inside(registered, mapping->range, add_if_in_memory, readable);
        else if (mapping->readable && mapping->kind == LS_MAPPING_SHARED_MEMORY)
            ls_ranges_add_outside(&readable->ranges, readable->arena, ignored, mapping->range);
    }
}

void ls_readable_add_private(struct ls_readable *readable)
{
    LS_FOR_EACH (mapping, readable->mappings)
        if (mapping->readable && mapping->kind != LS_MAPPING_FOREIGN &&
            mapping->kind != LS_MAPPING_SHARED_MEMORY)
            ls_ranges_add(&readable->ranges, readable->arena, mapping->range);
    ls_ranges_sort(&readable->ranges);
}

bool ls_mapping_is_kernels(const struct ls_mapping *mapping)
{
    (void)mapping;
    return false;
}

bool ls_mapping_is_secret(const struct ls_mapping *mapping)
{
    (void)mapping;
    return false;
}
