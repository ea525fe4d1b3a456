/* The two ways to an allocator's calls: its symbols, if it is a library, and the list that
 * leakscan-wrap gives us, if it is in the program. */
#include <string.h>

#include "hook_support.h"
#include "runtime/hooks/linux/allocators/allocators.h"
#include "runtime/hooks/linux/binding/rebind.h"
#include "runtime/host/linux/wrapped.h"
#include "runtime/host/runtime.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/output.h"

#define HOOK_NAME(constant, name, linkage) name,

enum { STATUS_INCOMPLETE = 24 };

void ls_take_over(const char *name, void *hook, void *real)
{
    struct ls_wrapped_call *wrapped = hook ? ls_find_wrapped(name) : NULL;
    struct ls_definition old = ls_find_first(name);
    bool has_symbol = hook && ls_range_has(ls_next.allocator, (uintptr_t)old.address);
    /* With leakscan-wrap the allocator's module is the program, whose other names are its own. */
    if (ls_wrapped_calls ? !wrapped : !has_symbol)
        return;
    if (real)
        memcpy(real, wrapped ? &wrapped->real : &old.address, sizeof old.address);
    if (wrapped)
        wrapped->target = hook;
    if (has_symbol && !ls_rebind_elsewhere(name, old, (uintptr_t)hook))
        ls_note_side_door(name);
}

void leakscan_use_wrapped_calls(struct ls_wrapped_call *calls)
{
    static const char *const names[] = {LS_HOOKS(HOOK_NAME)};
    static const char too_late[] = "leakscan: memory was allocated before the program's own "
                                   "allocator could be put behind the hooks; link without "
                                   "leakscan-wrap\n";
    /* Blocks of one allocator would be given to the other. */
    if (ls_runtime.mode != LS_NOT_STARTED) {
        ls_write_all(2, too_late, sizeof too_late - 1);
        ls_syscall(SYS_exit_group, STATUS_INCOMPLETE);
    }
    ls_wrapped_calls = calls;
    ls_start();
    for (size_t hook = LS_HOOK_MALLOCX; hook-- > 0;) {
        struct ls_wrapped_call *call = ls_find_wrapped(names[hook]);
        if (call)
            call->target = ls_malloc_hooks[hook];
    }
    /* Only what the allocator maps inside a hook is known to be its own, and no root. Its first
     * call maps its records, which point to every large block. */
    void *first = ((void *(*)(size_t))ls_malloc_hooks[LS_HOOK_MALLOC])(1);
    ((void (*)(void *))ls_malloc_hooks[LS_HOOK_FREE])(first);
}
