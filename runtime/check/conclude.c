/* Writes a check's report to wherever it was asked for. */
#include <errno.h>
#include <string.h>

#include "runtime/ask/baseline.h"
#include "runtime/check/job.h"
#include "runtime/host/platform.h"
#include "runtime/options/settings.h"
#include "runtime/output/destination.h"
#include "runtime/task/task.h"
#include "scanner/base/file.h"
#include "scanner/base/system.h"
#include "scanner/writers/snapshot.h"
#include "scanner/writers/text.h"

void ls_job_describe_process(struct ls_job *job)
{
    struct ls_report *report = &job->report;
    struct ls_loaded_module allocator = {.path = ""};
    ls_module_at(ls_platform_allocator(), &allocator);
    report->program = ls_settings.program;
    report->command = ls_settings.command_line;
    report->directory = ls_settings.directory;
    report->allocator = allocator.path;
    report->pid = job->process;
    report->unix_time = (int64_t)ls_system_unix_time();
    report->milliseconds = (int64_t)(ls_system_monotonic_ns() - ls_settings.start_ns) / 1000000;
    report->processes = 1;
    report->page_size = (uint32_t)ls_page_size();
    report->max_frames = ls_runtime.max_frames;
    report->only_new = job->request->only_new;
}

/* Half a report could be a false one. */
static void drop_if_out_of_memory(struct ls_job *job)
{
    if (!job->arena.failed)
        return;
    job->report = (struct ls_report){0};
    job->result->found_count = 0;
    job->findings = (struct ls_findings){0};
    ls_job_add_problem(job, "leakscan ran out of memory");
    ls_job_describe_process(job);
    job->arena.failed = false;
}

static ls_error save(const struct ls_job *job)
{
    struct ls_new_file file;
    ls_error error = ls_new_file_open(&file, job->save_path);
    if (error)
        return error;
    ls_write_snapshot(&file.out, &job->report);
    return ls_new_file_commit(&file);
}

static int open_log(struct ls_job *job)
{
    const char *path = ls_log_path(job->process, &job->arena);
    int fd = path ? ls_log_open(path, job->first_in_log) : -1;
    if (path && fd < 0)
        ls_job_add_problem(job, ls_arena_format(&job->arena, "cannot write %s: %s", path,
                                                ls_system_error_text(fd)));
    return fd;
}

static void forget_names(struct ls_report *report)
{
    LS_FOR_EACH (frame, &report->frames)
        if (!frame->is_hook)
            frame->symbol_count = 0;
}

/* LeakSanitizer's users take any output, and any log file, for a failure. */
static bool says_when_clean(const struct ls_job *job)
{
    return job->request->says_when_clean && !ls_settings.options.lsan_wording;
}

static ls_error print_to(struct ls_job *job, int fd, const struct ls_baseline_outcome *baseline)
{
    const struct ls_options *options = &ls_settings.options;
    struct ls_text_style style = ls_report_style(fd);
    style.quiet_when_clean = !says_when_clean(job);
    style.baseline = baseline;
    struct ls_output out;
    ls_output_to_fd(&out, fd);
    if (options->verbosity)
        ls_print(&out, "leakscan: checked %zu block(s) and %zu other thread(s), %s\n",
                 job->findings.block_count, job->world.threads.count,
                 job->in_copy ? "in a copy of the process" : "in place");
    if (job->findings.naming_problem && job->result->outcome.leaked_blocks)
        ls_print(&out, "leakscan: frames have no files or lines, because %s\n",
                 job->findings.naming_problem);
    ls_write_leaks_text(&out, &job->report, &style, &job->arena);
    return ls_output_flush(&out);
}

static void print(struct ls_job *job, const struct ls_baseline_outcome *baseline)
{
    const struct ls_options *options = &ls_settings.options;
    if (!options->symbolize)
        forget_names(&job->report);
    bool has_news = says_when_clean(job) || job->result->outcome.leaked_blocks ||
                    job->report.problems.count || options->verbosity;
    int log = has_news ? open_log(job) : -1;
    ls_error error = log < 0 ? NULL : print_to(job, log, baseline);
    if (log >= 0)
        ls_system_close(log);
    if (error)
        ls_job_add_problem(job, ls_arena_format(&job->arena, "cannot write the log: %s", error));
    if ((log < 0 || error) && ls_is_report_descriptor(job->output_fd))
        print_to(job, job->output_fd, baseline);
}

static void send_snapshot(struct ls_job *job)
{
    struct ls_output out;
    ls_output_to_fd(&out, job->request->snapshot_fd);
    ls_write_snapshot(&out, &job->report);
    job->result->outcome.save_error = ls_output_flush(&out);
}

static bool apply_baseline(struct ls_job *job, struct ls_baseline_outcome *baseline)
{
    const char *path = ls_settings.options.baseline;
    bool has_leaks = job->findings.leaks.order.count;
    if (!*path || job->report.problems.count || (!has_leaks && !job->request->says_when_clean))
        return false;
    struct ls_command command = ls_find_command(&job->arena);
    ls_error problem = ls_baseline_apply(&job->report, path, &command, &job->arena, baseline);
    if (problem)
        ls_job_add_problem(job, problem);
    return !problem;
}

static void deliver(struct ls_job *job)
{
    struct ls_check_outcome *outcome = &job->result->outcome;
    bool fails;
    outcome->failure = ls_run_deliver(&job->report, &job->arena, &fails);
    if (ls_run.terms.fails_tests && !fails)
        outcome->leaked_blocks = 0;
}

static void list_found(const struct ls_job *job)
{
    struct ls_job_result *result = job->result;
    for (size_t i = 0; i < job->findings.leaks.count && result->found_count < result->found_room;
         i++) {
        const struct ls_leak *leak = &job->findings.leaks.items[i];
        if (!leak->excused && !(leak->flags & LS_BLOCK_REPORTED))
            result->found[result->found_count++] =
                (struct ls_found_block){leak->address, leak->stack};
    }
}

void ls_job_conclude(struct ls_job *job)
{
    struct ls_check_outcome *outcome = &job->result->outcome;
    /* A copy that lacks memory leaves the check to be made in place. */
    if (job->in_copy && job->arena.failed)
        return;
    job->result->concluded = true;
    list_found(job);
    drop_if_out_of_memory(job);

    /* The file gets all leaks, so that it can be the next baseline. */
    outcome->save_error = job->save_path ? save(job) : NULL;
    struct ls_baseline_outcome baseline = {0};
    bool shows = job->request->prints || job->request->delivers || job->request->snapshot_fd >= 0;
    bool has_baseline = shows && apply_baseline(job, &baseline);
    drop_if_out_of_memory(job);
    if (outcome->save_error && (job->request->prints || job->request->delivers))
        ls_job_add_problem(job, ls_arena_format(&job->arena, "cannot write %s: %s", job->save_path,
                                                outcome->save_error));
    outcome->leaked_blocks = ls_report_total(&job->report, LS_DIRECT).blocks +
                             ls_report_total(&job->report, LS_INDIRECT).blocks;
    if (job->request->snapshot_fd >= 0)
        send_snapshot(job);
    if (job->request->describes)
        ls_job_describe_block(job);
    else if (job->request->prints)
        print(job, has_baseline ? &baseline : NULL);
    if (job->request->delivers)
        deliver(job);
    outcome->incomplete = job->report.problems.count || job->arena.failed || outcome->failure;
    job->result->finished = true;
}
