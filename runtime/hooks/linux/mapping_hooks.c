/* Tells the allocator's mappings from the program's, and notes installed signal stacks. */
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hook_support.h"
#include "runtime/host/platform.h"
#include "runtime/record/page_set.h"
#include "runtime/threads/thread.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"

enum { MOST_BREAK_RANGES = 1024 };

static struct ls_page_set allocator_pages;

/* In leakscan's own memory, for a range may end where a block begins. */
static struct ls_range *break_ranges;
static size_t break_range_count;

/* glibc's allocator never comes here: it maps by internal calls. */
static bool is_for_allocator(const void *caller)
{
    const struct ls_thread *thread = ls_current_thread();
    return ls_platform_in_allocator((uintptr_t)caller) &&
           (ls_next.only_an_allocator || (thread && thread->phase == LS_IN_ALLOCATOR));
}

static void note_pages(void *start, size_t size, bool allocators)
{
    struct ls_range range = {(uintptr_t)start,
                             ls_align_up((uintptr_t)start + size, ls_page_size())};
    if (start != MAP_FAILED && (ls_next.allocator.end || ls_runtime.use_libunwind))
        ls_page_set_change(&allocator_pages, range, allocators);
}

static void *hook_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    ls_start();
    void *start = LS_NEXT(mmap)(address, size, protection, flags, fd, offset);
    /* libunwind's caches hold old registers, so they are no roots either. */
    const struct ls_thread *thread = ls_current_thread();
    note_pages(start, size,
               is_for_allocator(__builtin_return_address(0)) || (thread && thread->in_library));
    return start;
}

LS_HOOK_EXPORT __typeof__(hook_mmap) mmap __attribute__((alias("hook_mmap")));
LS_HOOK_EXPORT __typeof__(hook_mmap) mmap64 __attribute__((alias("hook_mmap")));

LS_HOOK_EXPORT int munmap(void *start, size_t size)
{
    note_pages(start, size, false);
    return LS_NEXT(munmap)(start, size);
}

/* Like sbrk itself, this is not for several threads at once. */
static void note_break(uintptr_t before, uintptr_t after)
{
    if (!break_ranges &&
        !(break_ranges = ls_memory_permanent(MOST_BREAK_RANGES * sizeof *break_ranges))) {
        ls_lose_record(LS_LOST_TO_MEMORY);
        return;
    }
    while (break_range_count && break_ranges[break_range_count - 1].start >= after)
        break_range_count--;
    struct ls_range *last = break_range_count ? &break_ranges[break_range_count - 1] : NULL;
    if (last && (last->end >= ls_min(before, after) ||
                 (after > before && break_range_count == MOST_BREAK_RANGES)))
        last->end = after;
    else if (after > before)
        break_ranges[break_range_count++] = (struct ls_range){before, after};
}

LS_HOOK_EXPORT void *sbrk(intptr_t change)
{
    ls_start();
    void *before = LS_NEXT(sbrk)(change);
    if (change && (intptr_t)before != -1 && !is_for_allocator(__builtin_return_address(0)))
        note_break((uintptr_t)before, (uintptr_t)before + (uintptr_t)change);
    return before;
}

LS_HOOK_EXPORT int brk(void *end)
{
    void *before = LS_NEXT(sbrk)(0);
    int result = LS_NEXT(brk)(end);
    if (!result && end && !is_for_allocator(__builtin_return_address(0)))
        note_break((uintptr_t)before, (uintptr_t)end);
    return result;
}

LS_HOOK_EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
    uintptr_t installed = stack && !(stack->ss_flags & SS_DISABLE) ? (uintptr_t)stack->ss_sp : 0;
    int result = LS_NEXT(sigaltstack)(stack, old);
    struct ls_thread *thread = stack && !result && ls_start() ? ls_thread_claim() : NULL;
    if (thread)
        thread->signal_stack = installed;
    return result;
}

void ls_platform_describe(struct ls_subject *subject, struct ls_arena *arena)
{
    ls_page_set_list(&allocator_pages, &subject->allocator_mappings, arena);
    for (size_t i = 0; i < break_range_count; i++)
        ls_ranges_add(&subject->taken_by_sbrk, arena, break_ranges[i]);
    ls_add_own_variables(&subject->own_variables, arena);
    subject->uses_system_allocator = ls_next.is_glibc;
    subject->allocator_code = ls_next.only_an_allocator ? ls_platform_allocator() : 0;
}
