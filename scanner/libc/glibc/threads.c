/* The stack and TLS of a thread, from its descriptor. */
#include "scanner/base/sort.h"
#include "scanner/libc/glibc/layout.h"

enum { IS_EXITING = 0x10 }; /* In a descriptor's cancelhandling. */

/* The descriptor lies at the top of its stack, and holds that stack's address and size. */
struct ls_range ls_glibc_stack(const struct ls_libc *libc, uintptr_t descriptor, const void *bytes,
                               size_t page_size)
{
    uintptr_t top = ls_tls_of(libc, descriptor).end;
    for (size_t at = libc->argument; at + 2 * sizeof top <= libc->descriptor_size;
         at += sizeof top) {
        const uintptr_t *word = (const uintptr_t *)((const char *)bytes + at);
        uintptr_t end = word[0] + word[1];
        if (word[0] >= page_size && word[0] < descriptor && word[1] > libc->static_size &&
            end >= top && end - top <= 2 * libc->static_alignment + LS_CACHE_LINE)
            return (struct ls_range){word[0], end};
    }
    return (struct ls_range){0};
}

static struct ls_range main_stack(struct ls_address_space space)
{
    size_t before = LS_COUNT_UP_TO(space.mappings, space.libc->stack_end);
    if (!before)
        return (struct ls_range){0};
    /* mprotect and mlock cut it into pieces. */
    const struct ls_mapping *piece = &space.mappings->items[before - 1];
    struct ls_range stack = piece->range;
    struct ls_range room = {stack.end - LS_LARGEST_MAIN_STACK, stack.end};
    while (piece->kind == LS_MAPPING_MAIN_STACK && before-- > 1 &&
           space.mappings->items[before - 1].range.end == stack.start &&
           space.mappings->items[before - 1].kind == LS_MAPPING_ANONYMOUS &&
           ls_range_has(room, stack.start))
        stack.start = space.mappings->items[before - 1].range.start;
    return stack;
}

struct ls_range ls_initial_vectors(struct ls_address_space space)
{
    return (struct ls_range){space.libc->stack_end, main_stack(space).end};
}

bool ls_glibc_is_exiting(uintptr_t descriptor, struct ls_address_space space)
{
    const unsigned *state =
        ls_space_at(space.memory, descriptor + space.libc->state, sizeof *state);
    return *state & IS_EXITING;
}

struct ls_thread_memory ls_glibc_thread_memory(uintptr_t descriptor, struct ls_address_space space)
{
    const struct ls_libc *libc = space.libc;
    struct ls_thread_memory memory = {.tls = ls_tls_of(libc, descriptor)};
    const void *bytes = ls_space_at(space.memory, descriptor, libc->descriptor_size);
    if (!libc->descriptor_size || !bytes || descriptor % sizeof descriptor ||
        !ls_space_at(space.memory, memory.tls.start, 1))
        return (struct ls_thread_memory){0};
    if (descriptor == ls_descriptor_of(libc, libc->main_thread)) {
        memory.first_frame = libc->stack_end;
        memory.stack = (struct ls_range){main_stack(space).start, memory.first_frame};
        return memory;
    }
    memory.stack = ls_glibc_stack(libc, descriptor, bytes, space.page_size);
    memory.first_frame = memory.tls.start;
    memory.routine = ls_space_word(space.memory, descriptor + libc->argument - sizeof(void *));
    if (!ls_glibc_is_exiting(descriptor, space))
        memory.unset_result = (struct ls_range){descriptor + libc->result,
                                                descriptor + libc->result + sizeof(void *)};
    /* Where the descriptor lies below the TLS, glibc skips its size once more. */
    memory.gap = memory.tls.start == descriptor ? libc->descriptor_size : 0;
    return memory;
}

struct ls_thread_memory ls_thread_memory(uintptr_t thread_pointer, struct ls_address_space space)
{
    return ls_glibc_thread_memory(ls_descriptor_of(space.libc, thread_pointer), space);
}

uintptr_t ls_thread_module_tls(uintptr_t thread_pointer, const struct ls_loaded_module *module,
                               struct ls_address_space space)
{
    const struct ls_libc *libc = space.libc;
    uintptr_t dtv = ls_space_word(space.memory, ls_descriptor_of(libc, thread_pointer) + libc->dtv);
    uintptr_t id = ls_space_word(space.memory, (uintptr_t)module->handle + libc->module_id);
    if (!libc->descriptor_size || !id || id > ls_dtv_word(space.memory, dtv, UINTPTR_MAX, 0))
        return 0;
    uintptr_t block = ls_dtv_word(space.memory, dtv, id, 0);
    return block == UINTPTR_MAX ? 0 : block;
}
