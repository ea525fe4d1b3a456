/* leakscan.h, and the same services under LeakSanitizer's names. */
#include <errno.h>
#include <stdlib.h>

#pragma GCC visibility push(default)
#include "leakscan.h"
#pragma GCC visibility pop

#include "runtime/life/exit.h"
#include "runtime/output/standard_error.h"
#include "runtime/record/record.h"
#include "runtime/record/roots.h"
#include "runtime/record/sampling.h"
#include "runtime/resources/flags.h"
#include "scanner/base/output.h"

static long check(struct ls_caller caller, bool only_new)
{
    struct ls_check_outcome outcome = ls_check(&(struct ls_check_request){.caller = caller,
                                                                          .prints = true,
                                                                          .only_new = only_new,
                                                                          .remembers = true,
                                                                          .snapshot_fd = -1});
    return outcome.incomplete ? -1 : (long)outcome.leaked_blocks;
}

long leakscan_check_now(void)
{
    long result = check(LS_CALLER(), false);
    LS_KEEP_FRAME();
    return result;
}

long leakscan_check_new(void)
{
    long result = check(LS_CALLER(), true);
    LS_KEEP_FRAME();
    return result;
}

int leakscan_save(const char *path)
{
    if (!path || !*path) {
        errno = path ? ENOENT : EINVAL;
        return -1;
    }
    struct ls_check_outcome outcome = ls_check(
        &(struct ls_check_request){.caller = LS_CALLER(), .save_path = path, .snapshot_fd = -1});
    if (!outcome.save_error && !outcome.skipped && !outcome.incomplete)
        return 0;
    errno = outcome.save_error ? ls_error_number(outcome.save_error)
                               : (outcome.skipped ? ENOTSUP : EAGAIN);
    return -1;
}

void leakscan_describe(const void *pointer)
{
    ls_check(&(struct ls_check_request){.caller = LS_CALLER(),
                                        .prints = true,
                                        .describes = true,
                                        .asked = (uintptr_t)pointer,
                                        .snapshot_fd = -1});
    LS_KEEP_FRAME();
}

void leakscan_ignore(const void *pointer)
{
    struct ls_call call = LS_ENTER(LS_HOOK_COUNT);
    if (!call.thread)
        return;
    if (pointer && call.outer_phase != LS_IN_RECORDS) {
        ls_set_phase(call.thread, LS_IN_RECORDS);
        ls_flag_block(call.thread, (uintptr_t)pointer, LS_NONE, LS_BLOCK_IGNORED);
    }
    ls_leave(call);
}

int leakscan_set_sample(size_t bytes)
{
    if (bytes <= LS_LARGEST_RATE && ls_start() && !ls_sampling_set_rate((uint32_t)bytes))
        return 0;
    errno = bytes > LS_LARGEST_RATE ? EINVAL : ENOTSUP;
    return -1;
}

static void warn(const char *text)
{
    char line[160];
    ls_write_all(ls_standard_error(false), line,
                 ls_format(line, sizeof line, "leakscan: warning: %s\n", text));
}

static void change_disabled(int change)
{
    struct ls_thread *thread = ls_start() ? ls_thread_claim() : NULL;
    if (!thread)
        return;
    if (change < 0 && !thread->disabled) {
        warn("leak detection was enabled more often than it was disabled");
        return;
    }
    thread->disabled += (unsigned)change;
    thread->block_flags = thread->disabled ? LS_BLOCK_IGNORED : 0;
}

void leakscan_disable(void)
{
    change_disabled(1);
}

void leakscan_enable(void)
{
    change_disabled(-1);
}

static void change_roots(const void *start, size_t size, bool adding)
{
    struct ls_call call = LS_ENTER(LS_HOOK_COUNT);
    if (!call.thread)
        return;
    struct ls_range range = {(uintptr_t)start, (uintptr_t)start + ls_min(size, ~(uintptr_t)start)};
    if (adding)
        ls_roots_add(range);
    else if (!ls_roots_remove(range))
        warn("a root was removed that had not been added with that address and size");
    ls_leave(call);
}

void leakscan_add_root(const void *start, size_t size)
{
    change_roots(start, size, true);
}

void leakscan_remove_root(const void *start, size_t size)
{
    change_roots(start, size, false);
}

LS_EXPORT void __lsan_disable(void)
{
    change_disabled(1);
}

LS_EXPORT void __lsan_enable(void)
{
    change_disabled(-1);
}

LS_EXPORT void __lsan_ignore_object(const void *pointer)
{
    leakscan_ignore(pointer);
}

LS_EXPORT void __lsan_register_root_region(const void *start, size_t size)
{
    change_roots(start, size, true);
}

LS_EXPORT void __lsan_unregister_root_region(const void *start, size_t size)
{
    change_roots(start, size, false);
}

LS_EXPORT void __lsan_do_leak_check(void)
{
    ls_start();
    int status = ls_last_check(0, LS_CALLER(), LS_ASKED_BY_PROGRAM);
    if (status)
        ls_exit_at_once(status);
}

/* A check that could not be made must not pass for a clean one. */
LS_EXPORT int __lsan_do_recoverable_leak_check(void)
{
    int failed = check(LS_CALLER(), false) != 0;
    LS_KEEP_FRAME();
    return failed;
}
