#include "scanner/libc/glibc/layout.h"

#include <string.h>

enum { LIST_HEAD_SIZE = 2 * sizeof(void *), LARGEST_DESCRIPTOR = 1 << 16 };

struct reader {
    ls_glibc_constant_fn *constant;
    void *context;
    bool missed;
};

/* A field is described as {bits, count, offset}. */
static size_t offset_of(struct reader *reader, const char *name)
{
    const uint32_t *field = reader->constant(reader->context, name);
    reader->missed |= !field;
    return field ? field[2] : 0;
}

static void learn_loaders_lists(struct ls_libc *libc, uintptr_t loader_state, struct reader *in)
{
    libc->used_stacks = loader_state + offset_of(in, "_thread_db_rtld_global__dl_stack_used");
    libc->user_stacks = loader_state + offset_of(in, "_thread_db_rtld_global__dl_stack_user");
    in->missed |= !loader_state;
}

static void learn_descriptor(struct ls_libc *libc, struct reader *in)
{
    const uint32_t *size = in->constant(in->context, "_thread_db_sizeof_pthread");
    libc->list = offset_of(in, "_thread_db_pthread_list");
    libc->dtv = offset_of(in, "_thread_db_pthread_dtvp");
    libc->state = offset_of(in, "_thread_db_pthread_cancelhandling");
    libc->result = offset_of(in, "_thread_db_pthread_schedparam_sched_priority") - sizeof(void *);
    libc->argument = offset_of(in, "_thread_db_pthread_start_routine") + sizeof(void *);
    libc->module_id = offset_of(in, "_thread_db_link_map_l_tls_modid");
    bool known = size && *size < LARGEST_DESCRIPTOR && libc->static_size && !in->missed &&
                 libc->result < *size && libc->argument < *size && libc->state < *size;
    libc->descriptor_size = known ? *size : 0;
}

void ls_glibc_learn_layout(struct ls_libc *libc, uintptr_t loader_state,
                           ls_glibc_constant_fn *constant, void *context)
{
    struct reader in = {constant, context, false};
    learn_loaders_lists(libc, loader_state, &in);
    if (libc->user_stacks == libc->used_stacks + LIST_HEAD_SIZE)
        libc->cached_stacks = libc->user_stacks + LIST_HEAD_SIZE;
    learn_descriptor(libc, &in);
}

/* The address in the file, plus `slide`; or 0. */
static uintptr_t variable_in(const struct ls_image *file, const char *name, uintptr_t slide)
{
    struct ls_symbol_walk walk = {.image = file};
    for (struct ls_image_symbol symbol; ls_symbol_next(&walk, &symbol);)
        if (symbol.kind == LS_SYMBOL_DATA && !strcmp(symbol.name, name))
            return symbol.address + slide;
    return 0;
}

/* A library's constants lie as far into its file as into its addresses. */
static const uint32_t *constant_in(void *context, const char *name)
{
    const struct ls_image *file = context;
    uintptr_t at = variable_in(file, name, 0);
    return at && at % sizeof(uint32_t) == 0 && at < file->bytes.size &&
                   file->bytes.size - at >= 3 * sizeof(uint32_t)
               ? (const uint32_t *)(file->bytes.data + at)
               : NULL;
}

void ls_glibc_learn_older_layout(struct ls_libc *libc, uintptr_t loader_state,
                                 const struct ls_image *file, uintptr_t slide)
{
    struct reader in = {constant_in, (void *)file, false};
    libc->used_stacks = libc->user_stacks = libc->cached_stacks = 0;
    if (slide) {
        libc->used_stacks = variable_in(file, "stack_used", slide);
        libc->user_stacks = variable_in(file, "__stack_user", slide);
        libc->cached_stacks = variable_in(file, "stack_cache", slide);
        libc->thread_count = variable_in(file, "__nptl_nthreads", slide);
        /* glibc 2.33 had moved the first two. */
        if (!libc->used_stacks || !libc->user_stacks)
            learn_loaders_lists(libc, loader_state, &in);
    }
    learn_descriptor(libc, &in);
}

ls_error ls_libc_mystery(const struct ls_libc *libc)
{
    return libc->descriptor_size
               ? NULL
               : "the C library keeps its threads in a way that leakscan does not know";
}
