/* Notices allocations that go round the hooks. A check could then only give a false verdict. */
#include <stdlib.h>

#include "hook_support.h"
#include "runtime/hooks/linux/binding/other_heaps.h"
#include "runtime/host/linux/wrapped.h"
#include "runtime/host/platform.h"
#include "runtime/stacks/own_stack.h"
#include "runtime/threads/thread.h"
#include "scanner/base/output.h"
#include "scanner/libc/glibc/symbols.h"

static char cause[LS_PATH_MAX];

static const char *name_of(const struct link_map *module)
{
    return *module->l_name ? module->l_name : "the program";
}

void ls_note_side_door(const char *name)
{
    for (const struct link_map *module = ls_first_link_map(); module; module = module->l_next)
        if (ls_imports(module, name))
            ls_format(cause, sizeof cause,
                      "%s calls the allocator's %s, and leakscan could not record every such call",
                      name_of(module), name);
}

void ls_look_for_side_doors(void)
{
    static const char *const names[] = {"mi_cfree",         "mi_reallocarr", "reallocarr",
                                        "mi_heap_realpath", "mi_wcsdup",     "mi_dupenv_s",
                                        "mi_wdupenv_s"};
    for (size_t i = 0; ls_next.allocator.end && i < LS_COUNT_OF(names); i++)
        if (ls_platform_in_allocator((uintptr_t)ls_find_first(names[i]).address))
            ls_note_side_door(names[i]);
}

/* Whether the first malloc in the search order ends up in a hook, as a wrapper does. */
static bool reaches_hooks(void *(*allocate)(size_t), void (*release)(void *))
{
    struct ls_thread *thread = ls_thread_claim();
    if (!thread || thread->phase)
        return true;
    /* Too large for a wrapper's cache of small blocks. */
    uint8_t flags = thread->block_flags;
    thread->block_flags = LS_BLOCK_IGNORED; /* Such a block is not left to sampling. */
    char *block = allocate(100000);
    thread->block_flags = flags;
    thread->phase = LS_IN_RECORDS;
    bool recorded = !block || ls_table_flag(&ls_runtime.table, &thread->writer, (uintptr_t)block,
                                            LS_NONE, LS_BLOCK_IGNORED);
    thread->phase = LS_OUTSIDE;
    release(block);
    return recorded;
}

/* The malloc that the program's calls go to, unless that is the hook. */
static struct ls_definition first_malloc;
static void *(*real_malloc)(size_t);
static atomic_bool hook_was_called;

/* Takes the real malloc's place until the hook's first call, so that the others cost nothing. */
static void *witness(size_t size)
{
    hook_was_called = true;
    ls_next.malloc = real_malloc;
    return real_malloc(size);
}

void ls_watch_first_malloc(void)
{
    /* As the loader bound it: glibc's debugging malloc has only a hidden version. */
    struct ls_definition first = ls_find_first("malloc");
    void *(*volatile bound)(size_t) = malloc;
    const struct link_map *owner = ls_link_map_at((uintptr_t)bound);
    if ((uintptr_t)first.address == ls_hook_address(LS_HOOK_MALLOC) && owner)
        first = (struct ls_definition){owner, NULL, (void *)bound};
    if ((uintptr_t)first.address == ls_hook_address(LS_HOOK_MALLOC))
        return;
    first_malloc = first;
    real_malloc = ls_next.malloc;
    ls_next.malloc = witness;
}

/* Calling it is a last resort: it may take a lock that this thread holds, or one that is gone. */
static void judge_first_malloc(void)
{
    void (*volatile first_free)(void *) = free;
    ls_next.malloc = real_malloc;
    /* The hook may have been called by a module that goes round a whole allocator. */
    bool is_whole_allocator = ls_defines(first_malloc.module, "malloc_usable_size");
    bool may_call = ls_is_in_signal_handler() != LS_YES &&
                    ls_is_called_from((uintptr_t)first_malloc.address) != LS_YES;
    if (hook_was_called && !(is_whole_allocator && may_call))
        return;
    if (!may_call || !reaches_hooks(first_malloc.address, first_free))
        ls_format(
            cause, sizeof cause,
            "the malloc in %s comes before leakscan's and does not call it, so nothing was "
            "recorded; link or preload leakscan first, or for an allocator inside the program "
            "link with pkg-config's leakscan-wrap",
            name_of(first_malloc.module));
}

/* jemalloc's operators go straight to its insides, where the linker cannot wrap them. */
static void judge_wrapped_operators(void)
{
    struct ls_definition new = ls_find_first("_Znwm"), delete = ls_find_first("_ZdlPv");
    if (new.module == ls_first_link_map() && delete.address &&
        ls_is_in_signal_handler() != LS_YES && !reaches_hooks(new.address, delete.address))
        ls_format(cause, sizeof cause,
                  "the program's operator new goes round leakscan; put the flags of leakscan-wrap "
                  "before the allocator's archive");
}

ls_error ls_platform_bypassed(void)
{
    static atomic_bool asked;
    if (first_malloc.address && !asked)
        judge_first_malloc();
    if (ls_wrapped_calls && !asked)
        judge_wrapped_operators();
    asked = true;
    return *cause ? cause : NULL;
}
