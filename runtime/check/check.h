/* One check, from the request to the report. */
#ifndef LS_RUNTIME_CHECK_CHECK_H
#define LS_RUNTIME_CHECK_CHECK_H

#include "cpu.h"
#include "scanner/base/common.h"

/* Where the checking thread's roots end: below the frame whose stack pointer is `sp`, or else
 * below the caller of the function that starts at `function`. */
struct ls_caller {
    uintptr_t sp, function;
};

/* For the function that the program called. It must not reach ls_check() by a jump. */
#define LS_CALLER() ((struct ls_caller){.sp = LS_CALLER_SP()})

struct ls_check_request {
    struct ls_caller caller;
    bool prints, says_when_clean;
    bool delivers; /* To the suite, which then says whether the leaks count. */
    bool only_new; /* Leaves out what a check that `remembers` has found. */
    bool remembers;
    bool is_last; /* The process is ending, so a pause does not matter. */
    /* Alone, the program would be gone by now. Its threads and signal handlers are kept from
     * running on, into what its exit handlers have destroyed. */
    bool ends_program;
    bool describes; /* It prints only what it knows of the block around `asked`. */
    uintptr_t asked;
    bool saves_by_option;
    const char *save_path; /* May be NULL. %p is the process id. */
    int snapshot_fd;       /* A descriptor to write the snapshot to, or -1. */
};

struct ls_check_outcome {
    int64_t leaked_blocks;
    bool incomplete;
    bool skipped; /* Checks are turned off. */
    ls_error save_error;
    ls_error failure; /* Why no report came of it, or NULL. */
};

/* Checks take turns. It keeps errno, and may be called from a signal handler. */
struct ls_check_outcome ls_check(const struct ls_check_request *request);

/* Runs `work` as a check would be run, in its turn and its task, where it may start the command.
 * It keeps errno, and the program's descriptors are open there. */
void ls_check_errand(void (*work)(void *), void *argument);

/* Whether this is a child that was made among threads, without the fork handlers. Nothing says
 * which of its blocks those threads held. */
bool ls_check_lacks_threads(void);

void ls_check_after_fork(void);

#endif
