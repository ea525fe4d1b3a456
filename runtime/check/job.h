/* One check of this process, and the steps around ls_check_subject() that only a host needs. */
#ifndef LS_RUNTIME_CHECK_JOB_H
#define LS_RUNTIME_CHECK_JOB_H

#include "runtime/ask/naming.h"
#include "runtime/ask/run.h"
#include "runtime/check/check.h"
#include "runtime/check/shared_memory.h"
#include "runtime/resources/overlay.h"
#include "runtime/stacks/translator.h"
#include "runtime/stop/world.h"
#include "runtime/threads/thread.h"
#include "scanner/check/check.h"
#include "scanner/os/kernel_held.h"
#include "scanner/pages/readable.h"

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
    /* The asking thread as it was at its call into leakscan, and the stack used since. */
    struct ls_stopped_thread caller_state;
    struct ls_range caller_frames;
    struct ls_subject subject;
    struct ls_overlay overlay;
    struct ls_pages pages, process_pages; /* They differ in a copy. */
    struct ls_readable shared;            /* The memory that a copy would go on sharing. */
    struct ls_sieve sieve;
    struct ls_kernel_held kernel_held;
    bool is_stopping, in_copy, has_retired_threads;

    struct ls_report report;
    struct ls_translator translator;
    struct ls_walked_heap *walked; /* NULL if the table has every block. */
    uint32_t loader_module, allocator_module;
    struct ls_suppressions suppressions;
    struct ls_findings findings;

    struct ls_job_result *result;
    size_t result_size;
};

LS_INLINE bool ls_job_wants_snapshot(const struct ls_job *job)
{
    return job->save_path || job->request->describes || job->request->snapshot_fd >= 0 ||
           (job->request->delivers && ls_run.terms.wants_inventory);
}

LS_INLINE void ls_job_add_problem(struct ls_job *job, ls_error problem)
{
    ls_report_add_problem(&job->report, problem, &job->arena);
}

/* All of the job but what runs on the program's own thread. */
void ls_job_run(void *job);

/* pause.c: stops the other threads and lists the mappings. Resume even after a failure. */
ls_error ls_job_pause(struct ls_job *job);
void ls_job_resume(struct ls_job *job);

/* For a program that is ending: its threads stay stopped. */
void ls_job_retire(struct ls_job *job);

/* copy.c: runs `work` in a copy of the paused process, and resumes the threads at once. Gives
 * false, and leaves them paused, if the process cannot be copied faithfully. */
bool ls_job_run_in_copy(struct ls_job *job, void (*work)(struct ls_job *job));

/* subject.c: describes the paused process, or the copy that it runs in. */
void ls_job_open_subject(struct ls_job *job);
void ls_job_close_subject(struct ls_job *job);

/* own_memory.c: notes what must be known before the threads go on, and later lists all that the
 * subject can read. */
void ls_job_note_shared_state(struct ls_job *job, bool may_sift);
ls_ranges ls_job_readable_memory(struct ls_job *job);

/* conclude.c: fills in the head of the report; and later writes it, and sets the result. */
void ls_job_describe_process(struct ls_job *job);
void ls_job_conclude(struct ls_job *job);

/* describe.c: writes where the block that was asked about came from, and what holds it. */
void ls_job_describe_block(struct ls_job *job);

#endif
