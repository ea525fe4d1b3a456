/* What Mach's regions and pages are to a check. It needs no Apple header, so that it is tested
 * everywhere. */
#ifndef LS_PAGES_DARWIN_REGIONS_H
#define LS_PAGES_DARWIN_REGIONS_H

#include "scanner/pages/mappings.h"

/* Each is a constant of <mach/vm_statistics.h> without its "VM_", which the build verifies. */
/* clang-format off */
#define LS_MACH_CONSTANTS(ROW)                                                                     \
    ROW(MEMORY_MALLOC, 1) ROW(MEMORY_SBRK, 5) ROW(MEMORY_ANALYSIS_TOOL, 10)                        \
    ROW(MEMORY_MALLOC_PROB_GUARD, 13) ROW(MEMORY_IOKIT, 21) ROW(MEMORY_STACK, 30)                  \
    ROW(MEMORY_FOUNDATION, 41) ROW(MEMORY_OS_ALLOC_ONCE, 73) ROW(MEMORY_LIBDISPATCH, 74)           \
    ROW(MEMORY_IOSURFACE, 88) ROW(MEMORY_IOACCELERATOR, 100) ROW(MEMORY_ROSETTA, 230)              \
    ROW(MEMORY_ROSETTA_10, 239)                                                                    \
    ROW(PAGE_QUERY_PAGE_PRESENT, 0x1) ROW(PAGE_QUERY_PAGE_DIRTY, 0x8)                              \
    ROW(PAGE_QUERY_PAGE_PAGED_OUT, 0x10) ROW(PAGE_QUERY_PAGE_EXTERNAL, 0x80)
/* clang-format on */

#define LS_MACH_CONSTANT(name, value) LS_##name = (value),
enum { LS_MACH_CONSTANTS(LS_MACH_CONSTANT) };

struct ls_mach_region {
    struct ls_range range;
    unsigned tag;
    bool has_file, shared_with_children;
    bool nested; /* In a map that all processes share. */
    bool in_shared_cache;
};

/* Sets the mapping's range, kind and name. A file's name is left empty. */
void ls_classify_region(const struct ls_mach_region *region, struct ls_mapping *mapping);

/* Whether the mapping is libmalloc's: blocks, free or live, and the lists of them. */
bool ls_is_malloc_mapping(const struct ls_mapping *mapping);

/* Whether a system library keeps there what others keep in global variables. */
bool ls_is_system_root(const struct ls_mapping *mapping);

/* These take a page's disposition. A compressed page counts as paged out. */
bool ls_page_was_written(int disposition);
bool ls_page_has_contents(int disposition);
bool ls_page_is_resident(int disposition);

#endif
