/* libunwind, for unwinder=libunwind. It is loaded privately, or its own _Unwind_ functions would
 * take over the program's exceptions. */
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include "hook_support.h"
#include "runtime/host/platform.h"
#include "runtime/threads/thread.h"
#include "scanner/base/system.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/unwind/trampoline.h"

#define TEXT(name) #name
#define NAME_OF(macro) TEXT(macro)

static struct {
    __typeof__(unw_init_local) *begin;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get;
    __typeof__(unw_is_signal_frame) *is_signal_frame;
    __typeof__(unw_flush_cache) *flush;
    __typeof__(getcontext) *get_context; /* It must be called directly, so it is no import. */
    unw_addr_space_t *space;
    _Atomic uint32_t unloads;
} library;

bool ls_libunwind_load(void)
{
    void *handle = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return false;
    library.get_context = ls_find_in_glibc("getcontext").address;
    library.begin = dlsym(handle, NAME_OF(unw_init_local));
    library.step = dlsym(handle, NAME_OF(unw_step));
    library.get = dlsym(handle, NAME_OF(unw_get_reg));
    library.is_signal_frame = dlsym(handle, NAME_OF(unw_is_signal_frame));
    library.flush = dlsym(handle, NAME_OF(unw_flush_cache));
    library.space = dlsym(handle, NAME_OF(unw_local_addr_space));
    return library.begin && library.step && library.get && library.is_signal_frame &&
           library.flush && library.space;
}

uintptr_t ls_libunwind_code(void)
{
    return (uintptr_t)library.step;
}

static size_t list_callers(unw_cursor_t *cursor, uintptr_t *addresses, size_t most)
{
    size_t count = 0;
    bool was_trampoline = false;
    for (unw_word_t pc, sp, last_sp = 0;
         count < most && library.step(cursor) > 0 && library.get(cursor, UNW_REG_IP, &pc) == 0 &&
         pc && library.get(cursor, UNW_REG_SP, &sp) == 0;
         last_sp = sp) {
        pc = ls_plain_code_address(pc);
        /* On AArch64, libunwind repeats a coroutine's outermost frame. */
        if (count && sp == last_sp && addresses[count - 1] == pc - 1)
            break;
        /* It flags a trampoline without tables itself, but otherwise the frame after it. */
        struct ls_cfi_row unused;
        bool flagged = library.is_signal_frame(cursor) > 0;
        bool is_trampoline = flagged && ls_trampoline_rules(NULL, pc - 1, &unused);
        addresses[count++] = was_trampoline || (flagged && !is_trampoline) ? pc : pc - 1;
        was_trampoline = is_trampoline;
    }
    return count;
}

/* Step by step, because the cache of the quicker unw_backtrace cannot be flushed after dlclose. */
size_t ls_libunwind_walk(uintptr_t *addresses, size_t most)
{
    int saved = errno;
    uint32_t unloads = ls_runtime.unloads;
    if (atomic_exchange(&library.unloads, unloads) != unloads)
        library.flush(*library.space, 0, 0);
    union {
        ucontext_t libc;
        unw_context_t unwind;
    } context;
    unw_cursor_t cursor;
    bool ready =
        library.get_context(&context.libc) == 0 && library.begin(&cursor, &context.unwind) == 0;
    size_t count = ready ? list_callers(&cursor, addresses, most) : 0;
    errno = saved;
    return count;
}

/* libunwind probes addresses through a pipe. On low numbers, a program that closes all of its
 * descriptors and opens files would have those read and written instead. */
LS_HOOK_EXPORT int pipe2(int ends[2], int flags)
{
    int result = LS_NEXT(pipe2)(ends, flags);
    const struct ls_thread *thread = ls_current_thread();
    for (size_t i = 0; !result && thread && thread->in_library && i < 2; i++) {
        int moved = ls_system_spare_descriptor(ends[i]);
        if (moved >= 0) {
            ls_system_close(ends[i]);
            ends[i] = moved;
        }
    }
    return result;
}
