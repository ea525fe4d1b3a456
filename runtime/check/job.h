/* What the stages of a check share. */
#ifndef LS_RUNTIME_CHECK_JOB_H
#define LS_RUNTIME_CHECK_JOB_H

#include "runtime/ask/naming.h"
#include "runtime/check/check.h"
#include "runtime/stacks/translator.h"
#include "runtime/stop/world.h"
#include "runtime/threads/thread.h"
#include "scanner/roots/scan.h"

struct ls_found_block {
    uintptr_t address;
    uint32_t stack;
};

/* What comes back from a copy of the process, in memory that is shared with it. */
struct ls_job_result {
    bool concluded; /* Set before anything is written, so that it is never written twice. */
    bool finished;
    struct ls_check_outcome outcome;
    size_t found_count, found_room;
    struct ls_found_block found[];
};

struct ls_job {
    const struct ls_check_request *request;
    int process, output_fd;
    const struct ls_thread *caller;
    ls_error problem; /* Known before the check began, or NULL. */
    const char *program_suppressions;
    const char *save_path; /* NULL if no file is to be written. */
    bool first_in_log;

    struct ls_arena arena;
    struct ls_world world;
    struct ls_subject subject;
    struct ls_pages process_pages;
    bool is_stopping, in_copy, has_retired_threads;
    size_t marked_blocks;

    struct ls_report report;
    struct ls_translator translator;
    struct ls_leaks leaks;
    ls_error naming_problem; /* Why frames have no lines, or NULL. */

    struct ls_job_result *result;
    size_t result_size;
};

LS_INLINE bool ls_job_wants_snapshot(const struct ls_job *job)
{
    return job->save_path || job->request->snapshot_fd >= 0;
}

void ls_job_add_problem(struct ls_job *job, ls_error problem);

/* The stages, in order. This one stops the threads, and runs the others in a copy or in place. */
void ls_job_run(void *job);

/* Marks, and copies all that the report needs out of the stopped process. */
void ls_job_inspect(struct ls_job *job);

/* Names, excuses and counts the leaks. The process may be running again. */
void ls_job_judge(struct ls_job *job);

/* Judges, writes the snapshot and the text, and fills in the result. */
void ls_job_conclude(struct ls_job *job);

/* Adds holders for the leaks that have been classified. */
void ls_job_add_leak_holders(struct ls_job *job);

#endif
