/* Tells the words that keep a block alive from copies in freed memory and on the stacks. */
#include "command/base/must.h"
#include "command/explain/follow/linux/pursuit.h"
#include "scanner/libc/glibc/malloc.h"

enum {
    /* glibc's further arenas lie in heaps of this alignment, which begin with a pointer to one. */
    ARENA_HEAP_SIZE = 64 << 20,
    LONGEST_HEAP_HEADER = 64,
    LARGEST_ARENA = 4096,
    LARGEST_THREAD_DESCRIPTOR = 4096,
    /* Below the main thread's descriptor, only the name of a holder depends on this. */
    LIKELY_STATIC_TLS = 16384,
};

static bool is_in_arena_heap(const struct ls_remote *remote, const struct ls_mapping *mapping,
                             uintptr_t address)
{
    uintptr_t heap = ls_align_down(address, ARENA_HEAP_SIZE);
    return ls_range_has(mapping->range, heap) &&
           ls_remote_word(remote, heap) % ARENA_HEAP_SIZE - 1 < LONGEST_HEAP_HEADER;
}

/* It is known by the ring that it forms with the other arenas, each near the start of a heap. */
static bool is_in_main_arena(struct ls_followed *process, struct ls_range data, uintptr_t address)
{
    struct ls_arena scratch = {0};
    struct ls_space space = {0};
    bool is_known = process->main_arena.end;
    LS_FOR_EACH (mapping, &process->remote.mappings) {
        struct ls_range part = mapping->range;
        if (is_known || (part.start != data.start && part.start % ARENA_HEAP_SIZE))
            continue;
        if (part.start != data.start)
            part.end = ls_min(part.end, part.start + LARGEST_ARENA);
        char *bytes = LS_MUST_NEW(&scratch, char, part.end - part.start);
        ls_remote_read(&process->remote, part.start, bytes, part.end - part.start);
        ls_space_add(&space, &scratch, part, bytes);
    }
    if (!is_known)
        process->main_arena = ls_glibc_main_arena(data, &space);
    ls_arena_release(&scratch);
    return ls_range_has(process->main_arena, address);
}

static bool has_stack_pointer(const struct ls_followed *process, struct ls_range range)
{
    LS_FOR_EACH (thread, &process->tracee.threads)
        if ((*thread)->state != LS_GONE && ls_range_has(range, ls_thread_sp(*thread)))
            return true;
    return false;
}

/* In glibc's descriptor of a thread, the argument follows the function. */
static void describe_thread_word(struct ls_remote *remote, const struct ls_traced_thread *thread,
                                 struct ls_slot *slot)
{
    uintptr_t before = ls_remote_word(remote, slot->address - LS_WORD);
    const struct ls_mapping *code = ls_remote_mapping(remote, before);
    bool is_argument = slot->address > thread->cpu.thread_pointer && code && code->executable;
    slot->kind = is_argument ? LS_HELD_AS_THREAD_ARGUMENT : LS_HELD_IN_THREAD_LOCAL;
    slot->spot = is_argument ? ls_remote_spot(remote, before) : (struct ls_spot){0};
    slot->thread = thread->id;
}

static bool classify_in_mapping(struct ls_followed *process, const struct ls_mapping *mapping,
                                struct ls_slot *slot)
{
    uintptr_t address = slot->address;
    LS_FOR_EACH (each, &process->tracee.threads) {
        struct ls_traced_thread *thread = *each;
        uintptr_t descriptor = thread->cpu.thread_pointer;
        bool is_its_stack = ls_range_has(mapping->range, ls_thread_sp(thread));
        bool is_its_tls = ls_range_has(mapping->range, descriptor) &&
                          address < descriptor + LARGEST_THREAD_DESCRIPTOR &&
                          (is_its_stack || address + LIKELY_STATIC_TLS >= descriptor);
        if (thread->state == LS_GONE)
            continue;
        if (is_its_stack && address < ls_frames_end(&process->remote, thread))
            return false;
        if (is_its_tls) {
            describe_thread_word(&process->remote, thread, slot);
            return true;
        }
    }
    slot->kind = LS_HELD_IN_MAPPING;
    return !ls_ranges_overlap(&process->dead_stacks, (struct ls_range){address, address + 1});
}

bool ls_classify_slot(struct ls_ledger_reader *reader, uintptr_t address, struct ls_slot *slot)
{
    struct ls_followed *process = reader->process;
    struct ls_remote *remote = &process->remote;
    *slot = (struct ls_slot){.address = address};
    struct ls_ledger_answer answer = ls_ledger_look_up(reader, address);
    if (answer.site) {
        slot->kind = LS_HELD_IN_BLOCK;
        slot->spot.offset = address - answer.block.start;
        slot->site = answer.site;
        return !has_stack_pointer(process, answer.block);
    }
    const struct ls_mapping *found = ls_remote_mapping(remote, address);
    if (!found || found->kind == LS_MAPPING_BREAK ||
        ls_ranges_overlap(&process->allocator_memory, (struct ls_range){address, address + 1}))
        return false;
    struct ls_mapping mapping = *found;
    const struct ls_remote_module *module = ls_remote_module_at(remote, address);
    if (module) {
        slot->kind = LS_HELD_IN_VARIABLE;
        slot->spot = ls_remote_spot(remote, address);
        return !module->is_runtime &&
               !(module->is_libc && is_in_main_arena(process, mapping.range, address));
    }
    return !answer.is_among_blocks && !is_in_arena_heap(remote, &mapping, address) &&
           classify_in_mapping(process, &mapping, slot);
}
