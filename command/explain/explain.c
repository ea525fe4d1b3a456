#include "command/explain/explain.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/base/must.h"
#include "command/base/scratch.h"
#include "command/explain/story/telling.h"
#include "scanner/base/system.h"

#define NS_PER_S 1e9

static void close_book(struct ls_inquiry *inquiry)
{
    if (inquiry->book) {
        munmap(inquiry->book, sizeof *inquiry->book);
        unlink(inquiry->book_path);
    }
    inquiry->book = NULL;
}

/* A new file for each run, since processes of the last one may live on. Whoever knows its name may
 * write to it, as a descendant that has changed its user must. */
static ls_error open_book(struct ls_inquiry *inquiry)
{
    close_book(inquiry);
    int fd = open(inquiry->book_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    void *book = fd < 0 || fchmod(fd, 0666) || ftruncate(fd, sizeof *inquiry->book)
                     ? MAP_FAILED
                     : mmap(NULL, sizeof *inquiry->book, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    ls_error error = book == MAP_FAILED
                         ? ls_arena_format(inquiry->suite->arena, "cannot make a file in %s: %s",
                                           inquiry->folder, strerror(errno))
                         : NULL;
    if (fd >= 0)
        close(fd);
    if (!error) {
        inquiry->book = book;
        memcpy(inquiry->book->tag, LS_CASEBOOK_TAG, sizeof LS_CASEBOOK_TAG);
    }
    return error;
}

static ls_error prepare(struct ls_inquiry *inquiry)
{
    struct ls_arena *arena = inquiry->suite->arena;
    const char *input_path;
    ls_error error = ls_scratch_create(&inquiry->folder, arena);
    if (error || (error = ls_scratch_secret_path(inquiry->folder, &inquiry->book_path, arena)) ||
        (error = ls_scratch_secret_path(inquiry->folder, &input_path, arena)) ||
        (error = open_book(inquiry)))
        return error;
    /* Older GLibs keep objects in a pool, where no lost GObject would be seen. */
    if (setenv(LS_CASEBOOK_VARIABLE, inquiry->book_path, true) ||
        setenv("G_SLICE", "always-malloc", false))
        return strerror(errno);
    error = ls_input_begin(&inquiry->input, input_path);
    return error ? ls_arena_format(arena, "cannot keep standard input: %s", error) : NULL;
}

ls_error ls_inquiry_begin(struct ls_inquiry *inquiry)
{
    inquiry->outcome.failure_status = LS_STATUS_INCOMPLETE;
    inquiry->obstacle = ls_follow_prepare();
    inquiry->fresh_suite = *inquiry->suite;
    inquiry->fresh_suite.terms.wants_inventory = false;
    inquiry->origins.arena = inquiry->suite->arena;
    inquiry->suite->observe = ls_origins_note;
    inquiry->suite->observer = &inquiry->origins;
    ls_error error = prepare(inquiry);
    if (error)
        return error;
    uint64_t start = ls_system_monotonic_ns();
    error = ls_suite_run(inquiry->suite, inquiry->launch, &inquiry->outcome);
    inquiry->first_run_seconds = (double)(ls_system_monotonic_ns() - start) / NS_PER_S;
    ls_input_end(&inquiry->input);
    return error;
}

/* What matters of this run's checks comes through the casebook. */
static void run_again(void *context)
{
    struct ls_inquiry *inquiry = context;
    struct ls_launch_outcome outcome;
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    ls_error error = nowhere < 0 ? strerror(errno) : ls_input_replay(&inquiry->input);
    if (error) {
        ls_say("cannot run the program again: %s", error);
        return;
    }
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    ls_suite_run(&inquiry->fresh_suite, inquiry->launch, &outcome);
}

static size_t count_open(const ls_cases *cases)
{
    size_t open = 0;
    LS_FOR_EACH (leak, cases)
        open += ls_case_is_open(leak);
    return open;
}

/* Gives the reason to make no further run, or NULL. */
static ls_error run_for_cases(struct ls_inquiry *inquiry, const ls_cases *cases)
{
    struct ls_docket docket;
    ls_error error = open_book(inquiry);
    if (error)
        return error;
    ls_docket_fill(&docket, cases, inquiry->book);
    struct ls_follow follow = {.book = inquiry->book,
                               .quests = docket.quests,
                               .first_run_seconds = inquiry->first_run_seconds,
                               .run_program = run_again,
                               .context = inquiry,
                               .arena = inquiry->suite->arena};
    ls_follow_run(&follow);
    if (follow.was_interrupted)
        follow.obstacle = "the search was interrupted";
    ls_docket_settle(&docket, &follow);
    return follow.was_interrupted ? follow.obstacle : NULL;
}

static void tell_stories(const struct ls_inquiry *inquiry, const ls_cases *cases)
{
    struct ls_arena *arena = inquiry->suite->arena;
    const struct ls_sighting **sightings =
        LS_MUST_NEW(arena, const struct ls_sighting *, cases->count);
    for (size_t at = 0; at < cases->count; at++)
        sightings[at] = &cases->items[at].sighting;
    struct ls_namer namer = ls_namer_open(&inquiry->suite->sum.report, sightings, cases->count,
                                          inquiry->debug_folders, arena);
    LS_FOR_EACH (leak, cases)
        ls_tell_story(&namer, leak->stack, &leak->sighting);
}

size_t ls_inquiry_follow(struct ls_inquiry *inquiry, const bool *chosen)
{
    const struct ls_report *report = &inquiry->suite->sum.report;
    ls_cases cases =
        ls_cases_open(report, chosen, inquiry->most_records, inquiry->book, &inquiry->origins);
    ls_error obstacle = inquiry->obstacle;
    if (inquiry->outcome.child.interruption)
        obstacle = "the first run was interrupted, so no other would end in the same way";
    for (unsigned run = 2; !obstacle && count_open(&cases); run++) {
        if (inquiry->shows_progress)
            ls_say("run %u, without its output: %zu of %zu record(s) left to follow", run,
                   count_open(&cases), cases.count);
        obstacle = run_for_cases(inquiry, &cases);
    }
    LS_FOR_EACH (leak, &cases) {
        leak->quest.tasks.trail |= inquiry->obstacle != NULL;
        ls_case_close(leak, obstacle);
    }
    if (cases.count)
        tell_stories(inquiry, &cases);

    size_t left_out = 0;
    for (size_t at = 0; at < report->stacks.count; at++)
        left_out += chosen[at] && report->stacks.items[at].totals[LS_DIRECT].blocks;
    return left_out - cases.count;
}

void ls_inquiry_close(struct ls_inquiry *inquiry)
{
    close_book(inquiry);
    if (inquiry->folder)
        ls_scratch_remove(inquiry->folder);
}
