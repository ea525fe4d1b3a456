/* What glibc keeps of threads that have ended or not yet begun. */
#include "scanner/libc/glibc/layout.h"

enum { LONGEST_LIST = 1 << 20 };

struct search {
    struct ls_idle_threads *idle;
    const ls_ranges *running;
    struct ls_address_space space;
    struct ls_arena *arena;
};

static void keep_words(const struct search *search, struct ls_range range)
{
    for (uintptr_t at = range.start; at < range.end; at += sizeof at)
        LS_PUSH(search->arena, &search->idle->in_flight, ls_space_word(search->space.memory, at));
}

/* Of every thread but the main one, glibc frees the error texts and the like. No program can. */
static void keep_main_threads_state(const struct search *search)
{
    const struct ls_libc *libc = search->space.libc;
    uintptr_t descriptor = ls_descriptor_of(libc, libc->main_thread);
    keep_words(search, (struct ls_range){descriptor + libc->result + sizeof(void *),
                                         descriptor + libc->descriptor_size});
    uintptr_t tls = ls_thread_module_tls(libc->main_thread, &libc->module, search->space);
    if (tls)
        keep_words(search, (struct ls_range){tls, tls + libc->tls_size});
}

/* A fork moves the other threads' stacks to those that are kept for reuse. */
enum list { NO_LIST, IN_USE, ON_PROGRAMS_STACK, FOR_REUSE };

static void note_idle(const struct search *search, uintptr_t descriptor, enum list list)
{
    const struct ls_libc *libc = search->space.libc;
    struct ls_thread_memory memory = ls_glibc_thread_memory(descriptor, search->space);
    if (!memory.tls.end || ls_ranges_overlap(search->running, memory.tls))
        return;
    struct ls_idle_threads *idle = search->idle;
    const struct ls_space *readable = search->space.memory;
    bool has_run = ls_glibc_is_exiting(descriptor, search->space);
    bool is_main = descriptor == ls_descriptor_of(libc, libc->main_thread);
    bool is_orphan = !has_run && (is_main || list == FOR_REUSE);
    ls_ranges_add(is_orphan ? &idle->orphaned : &idle->dead, search->arena, memory.stack);
    ls_ranges_add(&idle->dead, search->arena, memory.tls);
    if (is_main && list == NO_LIST)
        keep_main_threads_state(search);

    if (has_run && list == IN_USE && !is_main)
        LS_PUSH(search->arena, &idle->unjoined,
                (struct ls_unjoined_thread){descriptor, memory.stack.end - memory.stack.start});
    /* A thread that is being created is on no list at first. */
    if (!has_run || list == IN_USE || list == ON_PROGRAMS_STACK)
        LS_PUSH(search->arena, &idle->in_flight,
                ls_space_word(readable, descriptor + (has_run ? libc->result : libc->argument)));

    uintptr_t dtv = ls_space_word(readable, descriptor + libc->dtv);
    LS_PUSH(search->arena, &idle->leftovers, dtv);
    for (uintptr_t id = ls_min(ls_dtv_word(readable, dtv, UINTPTR_MAX, 0), LONGEST_LIST); id; id--)
        if (ls_dtv_word(readable, dtv, id, 1))
            LS_PUSH(search->arena, &idle->leftovers, ls_dtv_word(readable, dtv, id, 1));
}

static void search_list(const struct search *search, uintptr_t head, enum list list)
{
    const struct ls_libc *libc = search->space.libc;
    uintptr_t link = ls_space_word(search->space.memory, head);
    for (size_t count = 0; link && link != head && count < LONGEST_LIST; count++) {
        /* A thread that was moving between lists can lead to the head of another. */
        if (link == libc->used_stacks || link == libc->user_stacks || link == libc->cached_stacks)
            return;
        note_idle(search, link - libc->list, list);
        link = ls_space_word(search->space.memory, link);
    }
}

/* Finds a stack that is between two lists, by the descriptor that ends its mapping. glibc's own
 * include the guard; one that the program gave it may have been put to another use. */
static void search_mapping(const struct search *search, struct ls_range mapping)
{
    const struct ls_libc *libc = search->space.libc;
    uintptr_t above_pointer = ls_tls_of(libc, ls_descriptor_of(libc, 0)).end;
    uintptr_t descriptor =
        ls_descriptor_of(libc, ls_align_down(mapping.end - above_pointer, libc->static_alignment));
    const void *bytes = ls_space_at(search->space.memory, descriptor, libc->descriptor_size);
    if (!bytes || ls_tls_of(libc, descriptor).start <= mapping.start)
        return;
    struct ls_range stack = ls_glibc_stack(libc, descriptor, bytes, search->space.page_size);
    if (stack.end == mapping.end && stack.start < mapping.start &&
        !ls_ranges_overlap(&search->idle->orphaned, stack))
        note_idle(search, descriptor, NO_LIST);
}

void ls_idle_threads_find(struct ls_idle_threads *idle, const ls_ranges *running,
                          struct ls_address_space space, struct ls_arena *arena)
{
    const struct ls_libc *libc = space.libc;
    struct search search = {idle, running, space, arena};
    if (!libc->descriptor_size)
        return;
    /* Once it has been joined, the main thread is on no list. */
    note_idle(&search, ls_descriptor_of(libc, libc->main_thread), NO_LIST);
    search_list(&search, libc->used_stacks, IN_USE);
    search_list(&search, libc->user_stacks, ON_PROGRAMS_STACK);
    search_list(&search, libc->cached_stacks, FOR_REUSE);
    ls_ranges_sort(&idle->orphaned);
    for (size_t i = 1; i < space.mappings->count; i++) {
        const struct ls_mapping *guard = &space.mappings->items[i - 1];
        const struct ls_mapping *mapping = guard + 1;
        if (mapping->kind == LS_MAPPING_ANONYMOUS && mapping->writable && !guard->readable &&
            guard->range.end == mapping->range.start)
            search_mapping(&search, mapping->range);
    }
}
