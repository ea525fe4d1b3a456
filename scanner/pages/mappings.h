/* The process's address space. */
#ifndef LS_PAGES_MAPPINGS_H
#define LS_PAGES_MAPPINGS_H

#include "scanner/base/ranges.h"

enum ls_mapping_kind {
    LS_MAPPING_ANONYMOUS,
    LS_MAPPING_FILE,
    LS_MAPPING_BREAK, /* What brk() grows. */
    LS_MAPPING_MAIN_STACK,
    LS_MAPPING_SHARED_MEMORY, /* Shared, with no file on a disk behind it. */
    LS_MAPPING_FOREIGN,       /* Shared files, devices and the kernel's pages: never read. */
};

struct ls_mapping {
    struct ls_range range;
    enum ls_mapping_kind kind;
    bool readable, writable, executable;
    const char *name;
};

typedef LS_VECTOR(struct ls_mapping) ls_mappings;

/* Lists them in address order. */
ls_error ls_mappings_read(ls_mappings *mappings, struct ls_arena *arena);

/* The same for another process, on Linux. Any of its threads' ids will do. */
ls_error ls_mappings_read_of(int process, ls_mappings *mappings, struct ls_arena *arena);

/* On Linux, from the name that the kernel gives a mapping. */
enum ls_mapping_kind ls_mapping_kind_of(const char *name, bool shared);

/* In a copy of the process: whether it has all that `original` had, with the same contents. */
bool ls_mappings_were_copied(const ls_mappings *original, struct ls_arena *arena);

/* Puts private, zeroed pages in the place of a range. */
bool ls_mappings_make_private(struct ls_range range);

/* Whether a byte can be read without a fault, asked of the system. */
bool ls_is_readable(uintptr_t address);

/* Tells which pages hold anything. Several threads may ask at once. */
struct ls_pages {
    int fd;
    bool may_be_swapped, has_mincore;
    ls_ranges shared, unwritten;
};

void ls_pages_open(struct ls_pages *pages, const ls_mappings *mappings, struct ls_arena *arena);
void ls_pages_close(struct ls_pages *pages);

/* Visits at least the parts of `range` that the process has written to. Of shared memory
 * that is all. `pages` is an ls_pages. */
void ls_pages_written(void *pages, struct ls_range range, ls_range_fn *visit, void *context);

/* How many bytes of the pages around `range` count towards the process's resident size. */
uint64_t ls_pages_resident(const struct ls_pages *pages, struct ls_range range);

/* Visits those pages. Gives false if the system would not say of all of them. */
bool ls_pages_each_resident(const struct ls_pages *pages, struct ls_range range, ls_range_fn *visit,
                            void *context);

/* Visits the parts of `range` that are in memory. It needs no descriptor and little stack.
 * Gives false if the system would not say. On Linux, call it only if `has_mincore`. */
bool ls_pages_in_memory(struct ls_range range, ls_range_fn *visit, void *context);

#endif
