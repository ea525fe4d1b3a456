/* Threads as glibc keeps them. Sizes and offsets come from the symbols that it exports for
 * debuggers; what those leave out is recognised by its shape. */
#include <sys/resource.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/sort.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/libc/glibc/tls.h"
#include "scanner/libc/threads.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern void *__libc_stack_end;

enum {
    IS_EXITING = 0x10, /* In a descriptor's cancelhandling. */
    LONGEST_LIST = 1 << 20,
    LARGEST_MAIN_STACK = 64 << 20,
    LIST_HEAD_SIZE = 2 * sizeof(void *),
};

static struct {
    size_t descriptor_size, static_size, static_alignment;
    size_t list, dtv, state, result, argument, module_id;
    uintptr_t used_stacks, user_stacks;
    const unsigned *thread_count;
    uintptr_t main_thread;
} glibc;

/* A field is described as {bits, count, offset}. */
static size_t offset_of(const char *name)
{
    const uint32_t *field = ls_find_first(name).address;
    return field ? field[2] : 0;
}

void ls_threads_initialize(void)
{
    const uint32_t *size = ls_find_first("_thread_db_sizeof_pthread").address;
    void (*static_tls)(size_t *, size_t *) = ls_find_first("_dl_get_tls_static_info").address;
    uintptr_t loader_state = (uintptr_t)ls_find_first("_rtld_global").address;
    glibc.main_thread = ls_thread_pointer();
    glibc.thread_count = ls_find_first("__nptl_nthreads").address;
    if (!size || !static_tls || !loader_state)
        return;
    glibc.descriptor_size = *size;
    static_tls(&glibc.static_size, &glibc.static_alignment);
    glibc.list = offset_of("_thread_db_pthread_list");
    glibc.dtv = offset_of("_thread_db_pthread_dtvp");
    glibc.state = offset_of("_thread_db_pthread_cancelhandling");
    glibc.result = offset_of("_thread_db_pthread_schedparam_sched_priority") - sizeof(void *);
    glibc.argument = offset_of("_thread_db_pthread_start_routine") + sizeof(void *);
    glibc.module_id = offset_of("_thread_db_link_map_l_tls_modid");
    glibc.used_stacks = loader_state + offset_of("_thread_db_rtld_global__dl_stack_used");
    glibc.user_stacks = loader_state + offset_of("_thread_db_rtld_global__dl_stack_user");
}

bool ls_threads_are_several(void)
{
    return !glibc.thread_count || __atomic_load_n(glibc.thread_count, __ATOMIC_RELAXED) > 1;
}

bool ls_threads_are_miscounted(void)
{
    /* A folder has two links, and one for each folder in it. */
    struct ls_file_status threads;
    return ls_threads_are_several() && ls_system_path_status("/proc/self/task", &threads) == 0 &&
           threads.links == 3;
}

static uintptr_t word_at(const ls_ranges *readable, uintptr_t address)
{
    bool safe = address % sizeof(uintptr_t) == 0 &&
                ls_ranges_cover(readable, (struct ls_range){address, address + sizeof(uintptr_t)});
    return safe ? *(const uintptr_t *)address : 0;
}

static uintptr_t descriptor_of(uintptr_t thread_pointer)
{
    return ls_glibc_descriptor(thread_pointer, glibc.descriptor_size);
}

static struct ls_range tls_of(uintptr_t descriptor)
{
    return ls_glibc_tls(descriptor, glibc.descriptor_size, glibc.static_size);
}

/* The descriptor lies at the top of its stack, and holds that stack's address and size. */
static struct ls_range stack_around(uintptr_t descriptor)
{
    const uintptr_t *word = (const uintptr_t *)(descriptor + glibc.argument);
    uintptr_t top = tls_of(descriptor).end;
    for (; (uintptr_t)(word + 2) <= descriptor + glibc.descriptor_size; word++) {
        uintptr_t end = word[0] + word[1];
        if (word[0] >= ls_page_size() && word[0] < descriptor && word[1] > glibc.static_size &&
            end >= top && end - top <= 2 * glibc.static_alignment + LS_CACHE_LINE)
            return (struct ls_range){word[0], end};
    }
    return (struct ls_range){0};
}

struct ls_range ls_own_stack(void)
{
    if (ls_thread_pointer() != glibc.main_thread)
        return stack_around(descriptor_of(ls_thread_pointer()));
    /* The kernel keeps other mappings out of the room that the limit reserves. */
    struct rlimit limit = {0};
    ls_syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    uintptr_t top = (uintptr_t)__libc_stack_end;
    return (struct ls_range){top - ls_min(limit.rlim_cur, LARGEST_MAIN_STACK), top};
}

static struct ls_range main_stack(struct ls_address_space space)
{
    size_t before = LS_COUNT_UP_TO(space.mappings, (uintptr_t)__libc_stack_end);
    if (!before)
        return (struct ls_range){0};
    /* mprotect and mlock cut it into pieces. */
    const struct ls_mapping *piece = &space.mappings->items[before - 1];
    struct ls_range stack = piece->range;
    struct ls_range room = {stack.end - LARGEST_MAIN_STACK, stack.end};
    while (piece->kind == LS_MAPPING_MAIN_STACK && before-- > 1 &&
           space.mappings->items[before - 1].range.end == stack.start &&
           space.mappings->items[before - 1].kind == LS_MAPPING_ANONYMOUS &&
           ls_range_has(room, stack.start))
        stack.start = space.mappings->items[before - 1].range.start;
    return stack;
}

struct ls_range ls_initial_vectors(struct ls_address_space space)
{
    return (struct ls_range){(uintptr_t)__libc_stack_end, main_stack(space).end};
}

uintptr_t *ls_own_argument(void)
{
    return glibc.descriptor_size
               ? (uintptr_t *)(descriptor_of(ls_thread_pointer()) + glibc.argument)
               : NULL;
}

static bool is_exiting(uintptr_t descriptor)
{
    return *(const unsigned *)(descriptor + glibc.state) & IS_EXITING;
}

static struct ls_thread_memory memory_of(uintptr_t descriptor, struct ls_address_space space)
{
    struct ls_thread_memory memory = {.tls = tls_of(descriptor)};
    if (!glibc.descriptor_size || !ls_ranges_cover(space.readable, memory.tls))
        return (struct ls_thread_memory){0};
    if (descriptor == descriptor_of(glibc.main_thread)) {
        memory.first_frame = (uintptr_t)__libc_stack_end;
        memory.stack = (struct ls_range){main_stack(space).start, memory.first_frame};
    } else {
        memory.stack = stack_around(descriptor);
        memory.first_frame = memory.tls.start;
        memory.routine = ((const uintptr_t *)(descriptor + glibc.argument))[-1];
        if (!is_exiting(descriptor))
            memory.unset_result = (struct ls_range){descriptor + glibc.result,
                                                    descriptor + glibc.result + sizeof(void *)};
        /* Where the descriptor lies below the TLS, glibc skips its size once more. */
        memory.gap = memory.tls.start == descriptor ? glibc.descriptor_size : 0;
    }
    return memory;
}

struct ls_thread_memory ls_thread_memory(uintptr_t thread_pointer, struct ls_address_space space)
{
    return memory_of(descriptor_of(thread_pointer), space);
}

/* The vector of a thread's TLS blocks has two words an entry, and its length in entry -1. */
static uintptr_t dtv_word(const ls_ranges *readable, uintptr_t dtv, uintptr_t entry, size_t word)
{
    return word_at(readable, dtv + (2 * entry + word) * sizeof(uintptr_t));
}

uintptr_t ls_thread_module_tls(uintptr_t thread_pointer, const struct ls_loaded_module *module,
                               const ls_ranges *readable)
{
    uintptr_t dtv = word_at(readable, descriptor_of(thread_pointer) + glibc.dtv);
    uintptr_t id = word_at(readable, (uintptr_t)module->handle + glibc.module_id);
    if (!glibc.module_id || !id || id > dtv_word(readable, dtv, UINTPTR_MAX, 0))
        return 0;
    uintptr_t block = dtv_word(readable, dtv, id, 0);
    return block == UINTPTR_MAX ? 0 : block;
}

struct search {
    struct ls_idle_threads *idle;
    const ls_ranges *running;
    struct ls_address_space space;
    struct ls_arena *arena;
};

static void keep_words(const struct search *search, struct ls_range range)
{
    for (uintptr_t at = range.start; at < range.end; at += sizeof at)
        LS_PUSH(search->arena, &search->idle->in_flight, word_at(search->space.readable, at));
}

/* Of every thread but the main one, glibc frees the error texts and the like. No program can. */
static void keep_main_threads_state(const struct search *search)
{
    uintptr_t descriptor = descriptor_of(glibc.main_thread);
    keep_words(search, (struct ls_range){descriptor + glibc.result + sizeof(void *),
                                         descriptor + glibc.descriptor_size});
    struct ls_loaded_module libc;
    struct ls_image image;
    if (!ls_libc_link_map() || !ls_module_at((uintptr_t)ls_libc_link_map()->l_ld, &libc) ||
        !ls_module_image(&libc, search->space.readable, &image))
        return;
    uintptr_t tls = ls_thread_module_tls(glibc.main_thread, &libc, search->space.readable);
    if (tls)
        keep_words(search, (struct ls_range){tls, tls + ls_image_layout(&image).tls_size});
}

/* A fork moves the other threads' stacks to those that are kept for reuse. */
enum list { NO_LIST, IN_USE, FOR_REUSE };

static void note_idle(const struct search *search, uintptr_t descriptor, enum list list)
{
    struct ls_thread_memory memory = memory_of(descriptor, search->space);
    if (!memory.tls.end || ls_ranges_overlap(search->running, memory.tls))
        return;
    struct ls_idle_threads *idle = search->idle;
    const ls_ranges *readable = search->space.readable;
    bool has_run = is_exiting(descriptor);
    bool is_main = descriptor == descriptor_of(glibc.main_thread);
    bool is_orphan = !has_run && (is_main || list == FOR_REUSE);
    ls_ranges_add(is_orphan ? &idle->orphaned : &idle->dead, search->arena, memory.stack);
    ls_ranges_add(&idle->dead, search->arena, memory.tls);
    if (is_main && list == NO_LIST)
        keep_main_threads_state(search);

    /* A thread that is being created is on no list at first. */
    if (!has_run || list == IN_USE)
        LS_PUSH(search->arena, &idle->in_flight,
                word_at(readable, descriptor + (has_run ? glibc.result : glibc.argument)));

    uintptr_t dtv = word_at(readable, descriptor + glibc.dtv);
    LS_PUSH(search->arena, &idle->leftovers, dtv);
    for (uintptr_t id = ls_min(dtv_word(readable, dtv, UINTPTR_MAX, 0), LONGEST_LIST); id; id--)
        if (dtv_word(readable, dtv, id, 1))
            LS_PUSH(search->arena, &idle->leftovers, dtv_word(readable, dtv, id, 1));
}

static void search_list(const struct search *search, uintptr_t head, enum list list)
{
    uintptr_t link = word_at(search->space.readable, head);
    for (size_t count = 0; link && link != head && count < LONGEST_LIST; count++) {
        /* A thread that was moving between lists can lead to the head of another. */
        if (link - glibc.used_stacks < 3UL * LIST_HEAD_SIZE)
            return;
        note_idle(search, link - glibc.list, list);
        link = word_at(search->space.readable, link);
    }
}

/* Finds a stack that is between two lists, by the descriptor that ends its mapping. glibc's own
 * include the guard; one that the program gave it may have been put to another use. */
static void search_mapping(const struct search *search, struct ls_range mapping)
{
    uintptr_t above_pointer = tls_of(descriptor_of(0)).end;
    uintptr_t descriptor =
        descriptor_of(ls_align_down(mapping.end - above_pointer, glibc.static_alignment));
    if (tls_of(descriptor).start <= mapping.start)
        return;
    struct ls_range stack = stack_around(descriptor);
    if (stack.end == mapping.end && stack.start < mapping.start &&
        !ls_ranges_overlap(&search->idle->orphaned, stack))
        note_idle(search, descriptor, NO_LIST);
}

void ls_idle_threads_find(struct ls_idle_threads *idle, const ls_ranges *running,
                          struct ls_address_space space, struct ls_arena *arena)
{
    struct search search = {idle, running, space, arena};
    if (!glibc.descriptor_size)
        return;
    /* Once it has been joined, the main thread is on no list. */
    note_idle(&search, descriptor_of(glibc.main_thread), NO_LIST);
    search_list(&search, glibc.used_stacks, IN_USE);
    search_list(&search, glibc.user_stacks, IN_USE);
    /* The list of stacks kept for reuse follows those two. */
    if (glibc.user_stacks == glibc.used_stacks + LIST_HEAD_SIZE)
        search_list(&search, glibc.user_stacks + LIST_HEAD_SIZE, FOR_REUSE);
    ls_ranges_sort(&idle->orphaned);
    for (size_t i = 1; i < space.mappings->count; i++) {
        const struct ls_mapping *guard = &space.mappings->items[i - 1];
        const struct ls_mapping *mapping = guard + 1;
        if (mapping->kind == LS_MAPPING_ANONYMOUS && mapping->writable && !guard->readable &&
            guard->range.end == mapping->range.start)
            search_mapping(&search, mapping->range);
    }
}
