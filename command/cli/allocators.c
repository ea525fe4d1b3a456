/* `leakscan allocators`: runs a program once on each allocator, and compares their peaks. */
#include <glob.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/base/destination.h"
#include "command/base/must.h"
#include "command/base/paths.h"
#include "command/base/scratch.h"
#include "command/cli/subcommands.h"
#include "command/launch/installed.h"
#include "command/launch/launch.h"
#include "command/load/load.h"
#include "command/views/efficiency.h"
#include "scanner/names/function_names.h"

struct comparison {
    const struct ls_arguments *arguments;
    struct ls_arena *arena;
    LS_VECTOR(const char *) libraries; /* The first is NULL, for the program's own allocator. */
    LS_VECTOR(struct ls_allocator_peak) peaks;
    LS_VECTOR(const char *) modules; /* Those that allocate when no library is added. */
    int status;
    int failure_status; /* What suits the error that ended the comparison. */
};

static bool same_file(const char *left, const char *right)
{
    struct stat first, second;
    return left && right && stat(left, &first) == 0 && stat(right, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static void add_library(struct comparison *comparison, const char *path)
{
    LS_FOR_EACH (library, &comparison->libraries)
        if (same_file(*library, path))
            return;
    LS_MUST_PUSH(comparison->arena, &comparison->libraries, path);
}

static ls_error choose_libraries(struct comparison *comparison)
{
    struct ls_arena *arena = comparison->arena;
    add_library(comparison, NULL);
    for (const char *const *name = ls_known_allocators; *name; name++) {
        const char *path = ls_installed_library(*name, arena);
        if (path)
            add_library(comparison, path);
    }
    struct ls_words others = ls_flag_values(comparison->arguments, "with");
    LS_FOR_EACH (name, &others) {
        struct stat status;
        bool is_file = stat(*name, &status) == 0 && S_ISREG(status.st_mode);
        const char *path = is_file ? *name : ls_installed_library(*name, arena);
        if (!path || ls_make_absolute(&path, arena))
            return ls_arena_format(arena, "--with %s: no such library", *name);
        add_library(comparison, path);
    }
    return NULL;
}

static bool is_programs_module(const struct comparison *comparison, const char *path)
{
    LS_FOR_EACH (module, &comparison->modules)
        if (!strcmp(ls_file_name(*module), ls_file_name(path)))
            return true;
    return false;
}

/* Exact for a block that is alone in its class, as the C++ library's large reserve mostly is. */
static int64_t usable_bytes(const struct ls_report *report, struct ls_amount amount)
{
    LS_FOR_EACH (class, &report->size_classes)
        if (class->up_to >= (uint64_t)(amount.bytes / amount.blocks) && class->asked)
            return (int64_t)((double)amount.bytes * (double)class->usable / (double)class->asked);
    return amount.bytes;
}

/* An allocator, and the libraries that it brings along, allocate too. The program did not ask. */
static void leave_out_allocators_blocks(const struct comparison *comparison,
                                        const struct ls_report *report,
                                        struct ls_allocator_peak *peak)
{
    LS_FOR_EACH (stack, &report->stacks) {
        struct ls_amount amount = stack->totals[LS_PEAK];
        uint32_t module =
            stack->depth > 1 ? report->frames.items[stack->frames[1]].module : LS_NONE;
        if (amount.blocks <= 0 || module == LS_NONE ||
            is_programs_module(comparison, report->modules.items[module].path))
            continue;
        ls_amount_add(&peak->asked, (struct ls_amount){-amount.bytes, -amount.blocks});
        peak->usable -= usable_bytes(report, amount);
    }
}

/* The first run is without any added library, and so shows which modules are the program's. */
static void keep_if_higher(struct comparison *comparison, const struct ls_report *report,
                           struct ls_allocator_peak *best)
{
    struct ls_arena *arena = comparison->arena;
    if (!comparison->peaks.count)
        LS_FOR_EACH (module, &report->modules)
            if (!is_programs_module(comparison, module->path))
                LS_MUST_PUSH(arena, &comparison->modules,
                             ls_arena_format(arena, "%s", module->path));
    LS_FOR_EACH (sample, &report->timeline) {
        if (!sample->peak)
            continue;
        struct ls_allocator_peak peak = {ls_arena_format(arena, "%s", report->allocator),
                                         ls_arena_format(arena, "%s", report->program),
                                         sample->useful, sample->usable, sample->heap_resident};
        if (comparison->peaks.count)
            leave_out_allocators_blocks(comparison, report, &peak);
        if (!best->allocator || peak.asked.bytes > best->asked.bytes)
            *best = peak;
    }
}

/* The program may be a script, so the process that counts is the one with the largest heap. */
static ls_error find_peak(struct comparison *comparison, const char *folder,
                          struct ls_allocator_peak *best)
{
    struct ls_arena *arena = comparison->arena;
    ls_error problem = NULL;
    glob_t files = {0};
    glob(ls_arena_format(arena, "%s/*.json", folder), 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct ls_arena scratch = {0};
        struct ls_report report;
        ls_error error = ls_load_snapshot(files.gl_pathv[i], &report, &scratch);
        if (error || report.problems.count)
            problem = ls_arena_format(arena, "%s", error ? error : report.problems.items[0]);
        else
            keep_if_higher(comparison, &report, best);
        ls_arena_release(&scratch);
    }
    globfree(&files);
    if (best->allocator)
        return NULL;
    return problem ? problem : "it left no profile";
}

static ls_error launch_profiled(struct comparison *comparison, const char *library,
                                const char *folder, struct ls_launch_outcome *outcome)
{
    struct ls_arena *arena = comparison->arena;
    /* Leaks are not the question here, and stacks and names would only cost time. */
    struct ls_launch launch = {.words = comparison->arguments->operands,
                               .options = "profile=1:malloc_context_size=2:symbolize=0:exitcode=0:"
                                          "detect_leaks=1:leak_check_at_exit=1:abort_on_error=0:"
                                          "baseline=:suppressions=",
                               .allocator = library,
                               .arena = arena};
    ls_error error =
        ls_launch_set_option(&launch, "save", ls_arena_format(arena, "%s/%%p.json", folder));
    if (error || (error = ls_launch_set_option(&launch, "log_path",
                                               ls_arena_format(arena, "%s/log", folder))))
        return error;
    error = ls_launch(&launch, outcome);
    if (error)
        comparison->failure_status = outcome->failure_status;
    return error;
}

static void record(struct comparison *comparison, const char *library, const char *folder,
                   const struct ls_launch_outcome *outcome)
{
    struct ls_arena *arena = comparison->arena;
    const char *name = library ? ls_file_name(library) : "its own allocator";
    struct ls_allocator_peak peak = {0};
    ls_error problem =
        outcome->unchecked ? outcome->unchecked : find_peak(comparison, folder, &peak);
    /* A library with an awkward name is preloaded through a link, which is gone by now. */
    if (!problem && library && *peak.allocator && access(peak.allocator, F_OK) != 0)
        peak.allocator = library;
    if (!problem && library && !same_file(library, peak.allocator))
        problem = ls_arena_format(arena, "the program used the malloc of %s", peak.allocator);
    if (problem)
        ls_say("no figures on %s: %s", name, problem);
    else
        LS_MUST_PUSH(arena, &comparison->peaks, peak);
    if (outcome->child.status)
        ls_say("the program ended with status %d on %s", outcome->child.status, name);
    if (outcome->child.status || (problem && !comparison->status))
        comparison->status = outcome->child.status ? outcome->child.status : LS_STATUS_INCOMPLETE;
}

/* Fails only if the comparison cannot go on. */
static ls_error measure(struct comparison *comparison, const char *library)
{
    LS_FOR_EACH (peak, &comparison->peaks)
        if (same_file(peak->allocator, library))
            return NULL;
    const char *folder;
    ls_error error = ls_scratch_create(&folder, comparison->arena);
    if (error)
        return error;
    struct ls_launch_outcome outcome;
    error = launch_profiled(comparison, library, folder, &outcome);
    if (!error)
        record(comparison, library, folder, &outcome);
    ls_scratch_remove(folder);
    int signal = error ? 0 : outcome.child.signal;
    if (signal == SIGINT || signal == SIGQUIT || signal == SIGTERM || signal == SIGHUP)
        ls_end_by_signal(signal);
    return error;
}

static ls_error write_table(const struct comparison *comparison)
{
    struct ls_destination destination;
    ls_error error = ls_destination_open(
        &destination, ls_flag_value(comparison->arguments, "output"), comparison->arena);
    if (error)
        return error;
    struct ls_request request = {.out = &destination.file.out,
                                 .report = &(struct ls_report){0},
                                 .arena = comparison->arena,
                                 .color = ls_wants_color(destination.file.fd),
                                 .width = ls_terminal_width(destination.file.fd)};
    ls_write_efficiency(&request, comparison->peaks.items, comparison->peaks.count);
    return ls_destination_close(&destination, NULL);
}

static int run(const struct ls_arguments *arguments)
{
    struct comparison comparison = {
        .arguments = arguments, .arena = arguments->arena, .failure_status = LS_STATUS_USAGE};
    ls_error error = choose_libraries(&comparison);
    if (!error)
        error = ls_destination_try(ls_flag_value(arguments, "output"), arguments->arena);
    /* Every run must read the same input, which only a file can give. */
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    for (size_t i = 0; !error && i < comparison.libraries.count; i++) {
        if (input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        error = measure(&comparison, comparison.libraries.items[i]);
    }
    if (!error && comparison.peaks.count)
        error = write_table(&comparison);
    return error ? ls_status_after(error, comparison.failure_status) : comparison.status;
}

static const struct ls_flag flags[] = {
    {"with", "LIBRARY", "Also run on this allocator: a path or a file name. Repeatable.", 0},
    {"output", "FILE", "Write the table to FILE, apart from the program's output.", 'o'},
    {0},
};

const struct ls_subcommand ls_allocators_subcommand = {
    .name = "allocators",
    .operands = "[--] PROGRAM [ARG]...",
    .summary = "Run a program on each installed allocator, and compare their waste at the peak.",
    .flags = flags,
    .min_operands = 1,
    .max_operands = LS_ANY_NUMBER,
    .takes_program = true,
    .run = run,
};
