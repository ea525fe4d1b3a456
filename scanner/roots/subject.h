/* All that a check knows of a process: this one with its threads stopped, a copy of it, another
 * one or a core. Whoever builds it does the asking; the check itself makes no system call for it.
 */
#ifndef LS_ROOTS_SUBJECT_H
#define LS_ROOTS_SUBJECT_H

#include "scanner/libc/threads.h"
#include "scanner/os/registers.h"
#include "scanner/pages/footprint.h"
#include "scanner/table/table.h"

struct ls_subject_module {
    struct ls_loaded_module loaded;
    const char *path;
    struct ls_image image; /* With the slide. That of the file names sections and variables. */
};

/* The live blocks. A block's `stack` is any number below `stack_limit` that tells its kind. */
struct ls_block_source {
    const struct ls_table *table;
    uint32_t stack_limit;
    bool tight_arrays; /* See struct ls_heap. */
    /* Asked about each block that no root reaches: why it is a root itself, or NULL. */
    const char *(*keeps_itself)(void *context, const struct ls_block *block);
    void *context;
    uint8_t generation; /* Blocks of an older one were inherited at a fork. */
};

/* Adds to the report what the subject knows by a number or an address, once each. The first three
 * give the index there, or LS_NONE when memory runs out. */
struct ls_describer {
    uint32_t (*stack)(void *context, uint32_t stack);
    uint32_t (*frame)(void *context, uintptr_t code);
    uint32_t (*module)(void *context, const struct ls_loaded_module *module);
    const char *(*thread_name)(void *context, uint64_t id);
    void *context;
};

/* What the kernel says of pages. Without `written` all count as written, and without `resident`
 * none counts as resident. Several threads may call `written` at once. */
struct ls_page_source {
    void (*written)(void *source, struct ls_range range, ls_range_fn *visit, void *context);
    uint64_t (*resident)(void *source, struct ls_range range);
    void *written_source, *resident_source;
};

/* Pointers that the process holds outside its memory, as in the kernel. */
struct ls_held_words {
    const char *holder;
    const uintptr_t *words;
    size_t count;
};

/* Addresses, and the stack that made them exist. Lists are in address order, without overlaps. */
struct ls_cause {
    struct ls_range range;
    uint32_t stack;
};

typedef LS_VECTOR(struct ls_cause) ls_causes;

struct ls_subject {
    bool is_foreign; /* Its code is not that of the process which makes the check. */
    size_t page_size;
    struct ls_space memory; /* What can be read without a fault or a wait. */
    ls_mappings mappings;
    struct ls_page_source pages;
    LS_VECTOR(struct ls_subject_module) modules;
    struct ls_range loader;
    LS_VECTOR(struct ls_stopped_thread) threads;
    const struct ls_libc *libc; /* Without it, stacks and TLS are scanned whole, as any mapping. */
    struct ls_block_source blocks;
    const struct ls_digest *digest; /* Of those blocks. May be NULL. */
    struct ls_describer describer;
    LS_VECTOR(struct ls_held_words) held;
    ls_ranges registered;

    /* Which memory is an allocator's, and which the program's. */
    bool uses_system_allocator;
    uintptr_t allocator_code; /* In a library that is nothing but an allocator, or 0. */
    ls_ranges allocator_mappings, taken_by_sbrk;
    bool tagged_pointers;

    /* Where blocks lie in other memory, as a pool's objects do. Each may be empty. */
    ls_ranges carved;       /* No root and no sign of a heap, whatever is around it. */
    ls_ranges unread;       /* Not scanned even inside a block. */
    ls_ranges pool_objects; /* The part of `carved` that such objects fill. */
    ls_causes carriers;     /* Heap blocks with objects in them, which are not in the table. */

    /* For the resident rows of an inventory. Each may be empty. */
    struct ls_footprint footprint;
    ls_causes mappers;
    ls_causes thread_starts; /* The range is the first byte of what a thread's handle points to. */

    /* What is leakscan's, if it lives in the process. */
    uintptr_t own_code;
    ls_ranges own_memory;
    ls_ranges own_variables; /* Also those of libraries that only it uses, and its stack frames. */
};

LS_INLINE struct ls_address_space ls_subject_space(const struct ls_subject *subject)
{
    return (struct ls_address_space){&subject->mappings, &subject->memory, subject->libc,
                                     subject->page_size};
}

#endif
