#include "scanner/libc/glibc/layout.h"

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

void ls_glibc_learn_layout(struct ls_libc *libc, uintptr_t loader_state,
                           ls_glibc_constant_fn *constant, void *context)
{
    struct reader in = {constant, context, false};
    const uint32_t *size = constant(context, "_thread_db_sizeof_pthread");
    libc->list = offset_of(&in, "_thread_db_pthread_list");
    libc->dtv = offset_of(&in, "_thread_db_pthread_dtvp");
    libc->state = offset_of(&in, "_thread_db_pthread_cancelhandling");
    libc->result = offset_of(&in, "_thread_db_pthread_schedparam_sched_priority") - sizeof(void *);
    libc->argument = offset_of(&in, "_thread_db_pthread_start_routine") + sizeof(void *);
    libc->module_id = offset_of(&in, "_thread_db_link_map_l_tls_modid");
    libc->used_stacks = loader_state + offset_of(&in, "_thread_db_rtld_global__dl_stack_used");
    libc->user_stacks = loader_state + offset_of(&in, "_thread_db_rtld_global__dl_stack_user");
    bool known = size && loader_state && libc->static_size && !in.missed && libc->result < *size &&
                 libc->argument < *size && libc->state < *size;
    libc->descriptor_size = known ? *size : 0;
}

ls_error ls_libc_mystery(const struct ls_libc *libc)
{
    return libc->descriptor_size
               ? NULL
               : "the C library keeps its threads in a way that leakscan does not know";
}
