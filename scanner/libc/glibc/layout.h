/* Where glibc keeps its threads, in one process. Sizes and offsets come from the symbols that it
 * exports for debuggers; what those leave out is recognised by its shape. */
#ifndef LS_LIBC_GLIBC_LAYOUT_H
#define LS_LIBC_GLIBC_LAYOUT_H

#include "scanner/libc/glibc/tls.h"
#include "scanner/libc/threads.h"

enum { LS_LARGEST_MAIN_STACK = 64 << 20 };

/* Addresses are those of the process. */
struct ls_libc {
    struct ls_loaded_module module;       /* libc.so. Its handle is its link_map. */
    size_t tls_size;                      /* Of that module. */
    size_t static_size, static_alignment; /* Of all static TLS. */
    uintptr_t main_thread;                /* Its thread pointer. */
    uintptr_t stack_end;                  /* __libc_stack_end. */

    /* ls_glibc_learn_layout() sets the rest. `descriptor_size` stays 0 if anything is unknown. */
    size_t descriptor_size;
    size_t list, dtv, state, result, argument; /* In a thread's descriptor. */
    size_t module_id;                          /* In a link_map. */
    /* The heads of lists of descriptors. The third, of stacks kept for reuse, may be unknown. */
    uintptr_t used_stacks, user_stacks, cached_stacks;
    uintptr_t thread_count; /* Only ls_glibc_learn_older_layout() sets it. */
};

/* The bytes of the constant called `name`, or NULL. */
typedef const uint32_t *ls_glibc_constant_fn(void *context, const char *name);

/* `loader_state` is the address of _rtld_global. */
void ls_glibc_learn_layout(struct ls_libc *libc, uintptr_t loader_state,
                           ls_glibc_constant_fn *constant, void *context);

/* The same before glibc 2.34, when those constants were only in the symbol table of libpthread's
 * `file`. `slide` is 0 if the process has not loaded it, and so has never had a second thread. */
void ls_glibc_learn_older_layout(struct ls_libc *libc, uintptr_t loader_state,
                                 const struct ls_image *file, uintptr_t slide);

LS_INLINE uintptr_t ls_descriptor_of(const struct ls_libc *libc, uintptr_t thread_pointer)
{
    return ls_glibc_descriptor(thread_pointer, libc->descriptor_size);
}

LS_INLINE struct ls_range ls_tls_of(const struct ls_libc *libc, uintptr_t descriptor)
{
    return ls_glibc_tls(descriptor, libc->descriptor_size, libc->static_size);
}

/* The stack of a created thread, from the `bytes` of its descriptor. Empty if they name none. */
struct ls_range ls_glibc_stack(const struct ls_libc *libc, uintptr_t descriptor, const void *bytes,
                               size_t page_size);

/* The descriptor must be in memory. */
bool ls_glibc_is_exiting(uintptr_t descriptor, struct ls_address_space space);

struct ls_thread_memory ls_glibc_thread_memory(uintptr_t descriptor, struct ls_address_space space);

/* The vector of a thread's TLS blocks has two words an entry, and its length in entry -1. */
LS_INLINE uintptr_t ls_dtv_word(const struct ls_space *memory, uintptr_t dtv, uintptr_t entry,
                                size_t word)
{
    return ls_space_word(memory, dtv + (2 * entry + word) * sizeof(uintptr_t));
}

#endif
