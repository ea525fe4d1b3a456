#include "command/outside/linux/attach/borrowed.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "command/base/paths.h"
#include "command/outside/linux/trace/filter.h"
#include "command/outside/linux/trace/safe_point.h"
#include "scanner/base/file.h"
#include "scanner/protocol/attach.h"

enum { THREAD_FLAGS = 0x3d0f00, LONGEST_TEXT = 512 };

#define NEEDED(call, ...) LS_PLANNED(call, .leeway = LS_SOME_USES_MAY_FAIL, __VA_ARGS__)
#define TRIED(call, ...) LS_PLANNED(call, .leeway = LS_MAY_FAIL, __VA_ARGS__)

/* What the loader and the listener call. The runtime tries out the calls of a check by itself. */
static const struct ls_planned_call calls[] = {
    LS_PLANNED(rt_sigreturn),
    LS_PLANNED(getpid),
    LS_PLANNED(munmap),
    NEEDED(mmap),
    NEEDED(mprotect),
    NEEDED(openat),
    NEEDED(read),
    NEEDED(write),
    NEEDED(close),
    NEEDED(newfstatat),
    NEEDED(futex),
    NEEDED(rt_sigprocmask),
    NEEDED(clone, .known = 1, .arguments = {THREAD_FLAGS}),
    NEEDED(socket, .known = 1, .arguments = {AF_UNIX}),
    NEEDED(bind),
    NEEDED(listen),
    NEEDED(accept4),
    NEEDED(getsockopt),
    NEEDED(sendmsg),
    NEEDED(ppoll),
    NEEDED(signalfd4),
    NEEDED(memfd_create),
    NEEDED(gettid),
    NEEDED(tgkill),
    TRIED(fstat),
    TRIED(pread64),
    TRIED(brk),
    TRIED(madvise),
    TRIED(getrandom),
    TRIED(getcwd),
    TRIED(readlinkat),
    TRIED(prctl),
    TRIED(prlimit64),
    TRIED(rt_sigaction),
    TRIED(rt_sigpending),
    TRIED(rt_sigtimedwait),
    TRIED(set_robust_list),
    TRIED(capget),
    TRIED(getresuid),
    TRIED(getdents64),
    {.name = "clone3", .number = 435, .leeway = LS_MAY_FAIL},
};

const struct ls_program_module *ls_borrowed_runtime(const struct ls_borrowed *borrowed)
{
    LS_FOR_EACH (module, &borrowed->program.modules)
        if (ls_program_symbol(module, "leakscan_check_now"))
            return module;
    return NULL;
}

ls_error ls_borrow_thread(struct ls_borrowed *borrowed)
{
    struct ls_captive *captive = &borrowed->captive;
    const struct ls_program_module *runtime = ls_borrowed_runtime(borrowed);
    bool is_library = runtime && runtime != borrowed->program.modules.items;
    ls_error error = ls_gadgets_find(&borrowed->gadgets, &borrowed->program);
    if (error || (error = ls_stop_thread_for_call(captive, &borrowed->program,
                                                  is_library ? runtime->module.loaded.span
                                                             : (struct ls_range){0})))
        return error;
    borrowed->thread = captive->threads.items->id;
    if ((error = ls_filter_objection(captive, borrowed->thread, calls, LS_COUNT_OF(calls))))
        return error;
    borrowed->injection = ls_injection_begin(captive, borrowed->thread, borrowed->gadgets);
    return borrowed->injection ? NULL : "it has ended, or started another program";
}

void ls_give_thread_back(struct ls_borrowed *borrowed)
{
    if (borrowed->injection)
        ls_injection_end(borrowed->injection);
    borrowed->injection = NULL;
    ls_captive_release(&borrowed->captive);
}

static ls_error call_function(struct ls_borrowed *borrowed, struct ls_remote_call call,
                              uintptr_t *result)
{
    call.errno_location = ls_program_symbol(borrowed->program.libc, "__errno_location");
    return call.function && call.errno_location ? ls_inject_call(borrowed->injection, call, result)
                                                : "its C library lacks a function that is needed";
}

ls_error ls_call_for_error(struct ls_borrowed *borrowed, struct ls_remote_call call)
{
    char text[LONGEST_TEXT] = "";
    uintptr_t address = 0;
    ls_error error = call_function(borrowed, call, &address);
    if (error || !address)
        return error;
    if (pread(borrowed->captive.memory, text, sizeof text - 1, (off_t)address) <= 0)
        return "its answer cannot be read";
    return ls_arena_format(borrowed->captive.arena, "%s", text);
}

/* Before glibc 2.34, dlopen is in a library that the program may not have. */
static ls_error open_library(struct ls_borrowed *borrowed, const char *path)
{
    const uintptr_t as_by_dlopen = 0x80000000;
    const struct ls_program_module *libc = borrowed->program.libc;
    struct ls_remote_call call = {
        .function = ls_program_symbol(libc, "dlopen"),
        .texts = {ls_arena_format(borrowed->captive.arena, LS_ATTACH_PREFIX "%s", path)},
        .numbers = {0, RTLD_NOW}};
    if (!call.function) {
        call.function = ls_program_symbol(libc, "__libc_dlopen_mode");
        call.numbers[1] |= as_by_dlopen;
    }
    uintptr_t handle = 0;
    ls_error error = call_function(borrowed, call, &handle);
    if (error || handle)
        return error;
    call = (struct ls_remote_call){.function = ls_program_symbol(libc, "dlerror")};
    error = call.function ? ls_call_for_error(borrowed, call) : NULL;
    return ls_arena_format(borrowed->captive.arena, "it cannot load the runtime: %s",
                           error ? error : path);
}

/* For a process that cannot see the file, as in a container, or may not read it. */
static ls_error open_copy(struct ls_borrowed *borrowed, const char *path)
{
    struct ls_arena *arena = borrowed->captive.arena;
    struct ls_bytes file;
    uintptr_t result = 0;
    ls_error error =
        call_function(borrowed,
                      (struct ls_remote_call){
                          .function = ls_program_symbol(borrowed->program.libc, "memfd_create"),
                          .texts = {"libleakscan.so.1"},
                          .numbers = {0, MFD_CLOEXEC}},
                      &result);
    int theirs = (int)result;
    if (error || theirs < 0)
        return error ? error : "it can neither read the runtime nor make a file for a copy";
    int ours = open(ls_arena_format(arena, "/proc/%d/fd/%d", borrowed->thread, theirs),
                    O_WRONLY | O_CLOEXEC);
    error = ours < 0 ? "the runtime cannot be handed to it" : ls_file_map(path, &file);
    if (!error) {
        error = ls_write_all(ours, file.data, file.size);
        ls_file_unmap(&file);
    }
    if (ours >= 0)
        close(ours);
    if (!error)
        error = open_library(borrowed, ls_arena_format(arena, "/proc/thread-self/fd/%d", theirs));
    ls_inject_system_call(borrowed->injection, SYS_close, (uintptr_t[6]){(uintptr_t)theirs});
    return error;
}

ls_error ls_load_runtime(struct ls_borrowed *borrowed)
{
    struct ls_captive *captive = &borrowed->captive;
    const char *path;
    struct stat ours, theirs;
    ls_error error = ls_find_runtime(&path, captive->arena);
    if (error)
        return error;
    bool sees_it = stat(path, &ours) == 0 && fstatat(captive->root, path + 1, &theirs, 0) == 0 &&
                   ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
    if ((!sees_it || open_library(borrowed, path)) && (error = open_copy(borrowed, path)))
        return error;
    ls_program_close(&borrowed->program, NULL);
    return ls_captive_read_program(captive, NULL, &borrowed->program);
}
