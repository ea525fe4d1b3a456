/* Collects what the processes of one run found, from the lines of scanner/protocol/run.h. */
#ifndef LS_COMMAND_LAUNCH_VERDICTS_H
#define LS_COMMAND_LAUNCH_VERDICTS_H

#include <sys/types.h>

#include "scanner/base/map.h"
#include "scanner/base/vector.h"
#include "scanner/protocol/run.h"

enum ls_fate {
    LS_FATE_LEAKED,
    LS_FATE_INCOMPLETE,
    LS_FATE_NO_RUNTIME,
    LS_FATE_NO_EXIT,
    LS_FATE_RUNNING,
    /* These two include the first process, and name each program once, without an id. */
    LS_FATE_OFF,
    LS_FATE_LEFT_OUT,
    LS_FATE_COUNT,
};

enum { LS_NAMED_PER_FATE = 8 };

/* The descendants that had one fate. */
struct ls_fated {
    size_t count, named;
    bool has_more;
    struct {
        pid_t pid;
        const char *name;
    } first[LS_NAMED_PER_FATE];
};

struct ls_verdicts {
    bool first_answered; /* The process that was started made its check, or needed none. */
    int first_status;    /* What its verdict alone would have it exit with. */
    int status;          /* The same for all processes together. */
    size_t checked;
    uint32_t lost; /* Messages that never arrived whole. */
    struct ls_fated fates[LS_FATE_COUNT];
};

/* Start from `{.arena = arena}`, and set `first` before the first line. */
struct ls_tally {
    struct ls_verdicts verdicts;
    struct ls_arena *arena;
    pid_t first;
    /* May be NULL. Otherwise only programs that count wholly are missed when they give no verdict.
     */
    enum ls_standing (*standing_of)(void *context, const char *program);
    void *context;

    LS_VECTOR(struct ls_tallied_process) processes;
    LS_VECTOR(const char *) programs;
    struct ls_map process_by_id, program_by_key;
};

void ls_tally_line(struct ls_tally *tally, const char *text);
/* Finds out what became of the processes that gave no verdict. */
void ls_tally_finish(struct ls_tally *tally, uint32_t lost);

/* "COUNT WHAT: NAME, NAME", unless no process had that fate. */
void ls_say_fate(const struct ls_verdicts *verdicts, enum ls_fate fate, const char *what);
/* Names the descendants that went without a check. */
void ls_say_unchecked(const struct ls_verdicts *verdicts);

#endif
