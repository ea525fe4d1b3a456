/* Holds a running process still for as short a time as will do, and checks it. */
#include <string.h>
#include <unistd.h>

#include "command/base/must.h"
#include "command/outside/linux/process/copy.h"
#include "command/outside/linux/process/image.h"
#include "command/outside/linux/subject/foreign.h"
#include "command/outside/linux/trace/safe_point.h"
#include "command/outside/linux/trace/signal_stacks.h"
#include "scanner/base/file.h"
#include "scanner/base/system.h"
#include "scanner/os/kernel_held.h"
#include "scanner/os/linux/proc.h"
#include "scanner/os/linux/registers.h"
#include "scanner/pages/headroom.h"

/* Measured on the benchmark's heap. */
enum { READ_KIB_PER_MS = 1000, CHECK_KIB_PER_MS = 300, LONGEST_COMMAND = 1 << 20 };

/* In the order of preference. */
enum way { IN_COPY, ALL_AT_ONCE, WHILE_STOPPED };

struct job {
    struct ls_captive captive;
    struct ls_program running; /* As it was just before the stop. */
    struct ls_copy copy;
    struct ls_memory_image image;
    struct ls_foreign foreign;
    enum way way;
};

static void do_without_copy(struct job *job, ls_error reason)
{
    struct ls_captive *captive = &job->captive;
    char machine[4096] = "";
    ls_proc_read(machine, sizeof machine, "/proc/meminfo");
    const char *status = ls_captive_file(captive, captive->living, "status");
    uint64_t size = ls_proc_figure(status, "RssAnon:", 0) + ls_proc_figure(status, "VmSwap:", 0);
    bool fits = size < ls_proc_figure(machine, "MemAvailable:", 0) / 2 &&
                ls_has_room_for_copy(captive->living);
    job->way = fits ? ALL_AT_ONCE : WHILE_STOPPED;
    job->foreign.inspection->tell(ls_arena_format(
        captive->arena, "process %d will be paused for about %lu ms while it is read: %s",
        captive->process, (unsigned long)(2 + size / (fits ? READ_KIB_PER_MS : CHECK_KIB_PER_MS)),
        reason));
}

static ls_error read_threads(struct job *job)
{
    struct ls_captive *captive = &job->captive;
    struct ls_subject *subject = &job->foreign.subject;
    struct ls_kernel_held kernel;
    LS_FOR_EACH (thread, &captive->threads) {
        struct ls_stopped_thread state = {.id = (uint64_t)thread->id};
        if (!ls_registers_from_ptrace(&state, captive->arena))
            return "it has ended";
        LS_MUST_PUSH(captive->arena, &subject->threads, state);
    }
    ls_error error =
        ls_kernel_held_read(&kernel, captive->process, (uint64_t)captive->living, captive->arena);
    if (error)
        return ls_arena_format(captive->arena, "its descriptors cannot be read: %s", error);
    LS_MUST_PUSH(captive->arena, &subject->held,
                 (struct ls_held_words){"the kernel: an epoll set, a timer or io_uring",
                                        kernel.words.items, kernel.words.count});
    return NULL;
}

static void ask_signal_stacks(struct job *job)
{
    struct ls_subject *subject = &job->foreign.subject;
    ls_addresses stacks = {0};
    job->foreign.knows_signal_stacks =
        ls_ask_signal_stacks(&job->captive, job->copy.gadgets, &subject->mappings, &stacks);
    LS_MUST_PUSH(job->captive.arena, &subject->held,
                 (struct ls_held_words){"an installed signal stack", stacks.items, stacks.count});
}

static ls_error read_program(struct job *job, int *memory)
{
    struct ls_program_source source = job->running.source;
    source.context = memory;
    source.mappings = &job->foreign.subject.mappings;
    ls_error error =
        ls_program_read(&job->foreign.program, source, &job->running, job->captive.arena);
    job->image.program = &job->foreign.program;
    return error;
}

static ls_error read_through_copy(struct job *job, ls_error *no_copy)
{
    struct ls_captive *captive = &job->captive;
    const ls_mappings *mappings = &job->foreign.subject.mappings;
    if ((*no_copy = ls_copy_make(&job->copy, mappings)))
        return NULL;
    struct ls_readable_process process = {captive->living, captive->memory};
    struct ls_readable_process copy = {job->copy.clone.id, job->copy.clone.memory};
    ls_image_survey_shared(&job->image, process);
    ls_image_take(&job->image, &job->copy.left_out, process);
    ls_captive_release(captive);
    if (!ls_copy_is_whole(&job->copy, mappings)) {
        *no_copy = "its copy lacked some of its memory";
        return NULL;
    }
    ls_error error = read_program(job, &job->copy.clone.memory);
    if (!error)
        ls_image_mirror_rest(&job->image, copy);
    return error;
}

static ls_error read_in_place(struct job *job)
{
    struct ls_readable_process process = {job->captive.living, job->captive.memory};
    ls_error error = read_program(job, &job->captive.memory);
    if (error)
        return error;
    ls_image_survey_shared(&job->image, process);
    if (job->way == WHILE_STOPPED) {
        ls_image_mirror_rest(&job->image, process);
    } else {
        struct ls_range everything = {0, UINTPTR_MAX};
        ls_image_take(&job->image, &(ls_ranges){&everything, 1, 1}, process);
        ls_captive_release(&job->captive);
    }
    return NULL;
}

/* Sets `*no_copy` if a copy was wanted, but could not be had. */
static ls_error freeze(struct job *job, ls_error *no_copy)
{
    struct ls_captive *captive = &job->captive;
    struct ls_subject *subject = &job->foreign.subject;
    *subject =
        (struct ls_subject){.page_size = ls_page_size(),
                            .pages = {.written = ls_image_written, .written_source = &job->image},
                            .footprint = subject->footprint};
    job->image = (struct ls_memory_image){
        .mappings = &subject->mappings, .program = &job->running, .arena = captive->arena};
    bool asks =
        !job->foreign.inspection->no_copy && ls_program_may_call(&job->running, "sigaltstack");
    ls_error error = ls_stop_outside_malloc(captive, &job->running);
    if (error ||
        (error = ls_mappings_read_of(captive->living, &subject->mappings, captive->arena)) ||
        (error = read_threads(job)))
        return error;
    if (asks)
        ask_signal_stacks(job);
    if (captive->is_suspended && job->way == IN_COPY)
        job->way = ALL_AT_ONCE;
    return job->way == IN_COPY ? read_through_copy(job, no_copy) : read_in_place(job);
}

static void let_go(struct job *job, ls_error *error)
{
    ls_error unread = ls_image_close(&job->image);
    job->image.taken.count = 0;
    *error = unread ? unread : *error;
    ls_captive_release(&job->captive);
    ls_error zombie = ls_copy_discard(&job->copy);
    if (zombie)
        job->foreign.inspection->tell(ls_arena_format(
            job->captive.arena, "process %d is left with a zombie child, which does no harm: %s",
            job->captive.process, zombie));
}

static void describe_process(struct job *job)
{
    struct ls_captive *captive = &job->captive;
    struct ls_report *report = job->foreign.report;
    struct ls_bytes words = {0};
    char directory[LS_PATH_MAX];
    ls_file_read(ls_arena_format(captive->arena, "/proc/%d/cmdline", captive->living),
                 LONGEST_COMMAND, captive->arena, &words);
    while (words.size && !words.data[words.size - 1])
        words.size--;
    char *command = ls_must(ls_arena_alloc(captive->arena, words.size + 1, 1));
    for (size_t at = 0; at < words.size; at++)
        command[at] = (char)(words.data[at] ? words.data[at] : ' ');
    ssize_t length = readlink(ls_arena_format(captive->arena, "/proc/%d/cwd", captive->living),
                              directory, sizeof directory);
    report->milliseconds = ls_captive_age_ms(captive);
    report->command = command;
    report->directory = ls_arena_text(captive->arena, directory, length > 0 ? (size_t)length : 0);
    report->pid = captive->process;
    report->unix_time = (int64_t)ls_system_unix_time();
}

static void name_threads(struct job *job)
{
    const struct ls_subject *subject = &job->foreign.subject;
    const char **names = LS_MUST_NEW(job->captive.arena, const char *, subject->threads.count);
    for (size_t i = 0; i < subject->threads.count; i++)
        names[i] =
            ls_thread_name(job->captive.process, subject->threads.items[i].id, job->captive.arena);
    job->foreign.thread_names = names;
}

static ls_error inspect(struct job *job)
{
    const struct ls_inspection *inspection = job->foreign.inspection;
    struct ls_captive *captive = &job->captive;
    ls_error error = ls_captive_read_program(captive, inspection->root, &job->running);
    if (error || (error = ls_program_allocator_problem(&job->running, false, captive->arena)))
        return error;
    job->running.source.debug_folders = inspection->debug_folders;
    describe_process(job);
    if (inspection->inventory)
        ls_footprint_read(&job->foreign.subject.footprint, captive->living, captive->arena);
    ls_error no_copy = ls_copy_plan(&job->copy, captive, &job->running);
    no_copy = inspection->no_copy ? "--no-copy was given" : no_copy;
    if (!no_copy && !(error = freeze(job, &no_copy)) && no_copy)
        let_go(job, &error);
    if (no_copy && !error) {
        do_without_copy(job, no_copy);
        error = freeze(job, &no_copy);
    }
    if (!error && !job->image.error) {
        name_threads(job);
        job->foreign.memory = job->image.space;
        error = ls_foreign_check(&job->foreign);
    }
    let_go(job, &error);
    if (!error)
        ls_foreign_name(&job->foreign);
    return error;
}

ls_error ls_inspect_process(pid_t process, const struct ls_inspection *inspection,
                            struct ls_report *report, struct ls_arena *arena)
{
    ls_error error = NULL;
    for (unsigned attempts = 1, again = true; again; attempts++) {
        struct job *job = LS_MUST_NEW(arena, struct job, 1);
        *report = (struct ls_report){0};
        job->foreign =
            (struct ls_foreign){.inspection = inspection, .report = report, .arena = arena};
        error = ls_captive_open(&job->captive, process, arena);
        error = error ? error : inspect(job);
        again = error && ls_captive_is_worth_retrying(&job->captive, attempts);
        ls_program_close(&job->running, &job->foreign.program);
        ls_program_close(&job->foreign.program, NULL);
        ls_captive_close(&job->captive);
    }
    return error ? ls_arena_format(arena, "cannot inspect process %d: %s", process, error) : NULL;
}
