/* Tells the allocator's mappings from the program's, and notes who made those. Also notes installed
 * signal stacks. */
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hook_support.h"
#include "runtime/hooks/linux/resource_hooks.h"
#include "runtime/host/platform.h"
#include "runtime/record/page_set.h"
#include "runtime/resources/ranges.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"

enum { MOST_BREAK_RANGES = 1024 };
enum { KEEPS_OLD_MAPPING = 4 }; /* MREMAP_DONTUNMAP, which older headers lack. */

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

static struct ls_range pages_of(const void *start, size_t size)
{
    return (struct ls_range){(uintptr_t)start,
                             ls_align_up((uintptr_t)start + size, ls_page_size())};
}

static void note_pages(struct ls_range range, bool allocators)
{
    if (ls_next.allocator.end || ls_runtime.use_libunwind)
        ls_page_set_change(&allocator_pages, range, allocators);
}

/* A program that chose the address needs no pointer to find its mapping again. */
#define NOTE_MAPPER(hook, range, is_fixed)                                        \
    struct ls_call call = LS_ENTER(hook);                                         \
    call.flags = (is_fixed) ? LS_AT_CHOSEN_ADDRESS : 0;                           \
    ls_leave_with_range(call, LS_HOOK_FRAME(), &ls_known_ranges.mappings, range); \
    LS_KEEP_FRAME()

void *ls_hook_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    bool records = ls_start();
    void *start = LS_NEXT(mmap)(address, size, protection, flags, fd, offset);
    if (start == MAP_FAILED)
        return start;
    /* libunwind's caches hold old registers, so they are no roots either. */
    const struct ls_thread *thread = ls_current_thread();
    bool allocators =
        is_for_allocator(__builtin_return_address(0)) || (thread && thread->in_library);
    note_pages(pages_of(start, size), allocators);
    if (records && !allocators) {
        NOTE_MAPPER(LS_HOOK_MMAP, pages_of(start, size), start == address);
    }
    return start;
}

/* The record goes first: once the pages are free, another thread may be given them. */
LS_HOOK_EXPORT int munmap(void *start, size_t size)
{
    if (ls_start() && (uintptr_t)start % ls_page_size() == 0) {
        note_pages(pages_of(start, size), false);
        if (!is_for_allocator(__builtin_return_address(0)))
            ls_leave_unmapping(LS_ENTER(LS_HOOK_COUNT), pages_of(start, size));
    }
    return LS_NEXT(munmap)(start, size);
}

void *ls_hook_mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *address = flags & (MREMAP_FIXED | KEEPS_OLD_MAPPING) ? va_arg(rest, void *) : NULL;
    va_end(rest);
    bool records = ls_start() && !is_for_allocator(__builtin_return_address(0));
    void *start = LS_NEXT(mremap)(old, old_size, size, flags, address);
    if (start == MAP_FAILED || !records)
        return start;
    if (!(flags & KEEPS_OLD_MAPPING))
        ls_leave_unmapping(LS_ENTER(LS_HOOK_COUNT), pages_of(old, old_size));
    NOTE_MAPPER(LS_HOOK_MREMAP, pages_of(start, size), flags & MREMAP_FIXED);
    return start;
}

LS_HOOK_EXPORT __typeof__(mmap) mmap __attribute__((alias("ls_hook_mmap")));
LS_HOOK_EXPORT __typeof__(mmap) mmap64 __attribute__((alias("ls_hook_mmap")));
LS_HOOK_EXPORT __typeof__(mremap) mremap __attribute__((alias("ls_hook_mremap")));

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

LS_HOOK_OF_GLIBCS(int, brk, void *end)
{
    void *before = LS_NEXT(sbrk)(0);
    int result = LS_NEXT(brk)(end);
    if (!result && end && !is_for_allocator(__builtin_return_address(0)))
        note_break((uintptr_t)before, (uintptr_t)end);
    return result;
}

LS_HOOK_EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
    int result = LS_NEXT(sigaltstack)(stack, old);
    /* `stack` may be a bad pointer, so the kernel is asked what it has now. */
    stack_t now;
    struct ls_thread *thread = stack && ls_start() ? ls_thread_claim() : NULL;
    if (thread && LS_NEXT(sigaltstack)(NULL, &now) == 0)
        thread->signal_stack = now.ss_flags & SS_DISABLE ? 0 : (uintptr_t)now.ss_sp;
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
