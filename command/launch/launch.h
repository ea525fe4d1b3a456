/* Runs a program with the runtime preloaded, and learns how it and its checks ended. */
#ifndef LS_COMMAND_LAUNCH_LAUNCH_H
#define LS_COMMAND_LAUNCH_LAUNCH_H

#include "command/base/words.h"
#include "command/launch/child.h"
#include "command/launch/verdicts.h"
#include "scanner/model/model.h"
#include "scanner/protocol/mailbox.h"

/* Makes a run a suite: its processes write nothing, and hand their reports to this. */
struct ls_receiver {
    struct ls_suite_terms terms;
    void *context;
    enum ls_standing (*standing_of)(void *context, const char *program);
    /* A process's last report, named, which may be changed and lives in `scratch`. Gives whether
     * the process is to fail, if the terms allow that. It must not end the command. */
    bool (*take_report)(void *context, struct ls_report *report, struct ls_arena *scratch);
    /* May be NULL. Called several times a second. */
    void (*tick)(void *context, const struct ls_verdicts *so_far);
};

struct ls_launch {
    struct ls_words words; /* The program and its arguments. */
    const char *options;   /* From ls_launch_set_option(). They override the environment's. */
    const char *allocator; /* A library to preload behind the runtime, or NULL. */
    const char *save;      /* The `save` among `options`, or NULL. */
    /* The `baseline` among them, loaded once for all processes; or NULL. */
    const char *baseline_path;
    const struct ls_report *baseline;
    bool plain_malloc;
    const struct ls_receiver *receiver; /* May be NULL. */
    struct ls_arena *arena;
};

/* Fails for a value that the options' syntax cannot hold. */
ls_error ls_launch_set_option(struct ls_launch *launch, const char *key, const char *value);

struct ls_launch_outcome {
    struct ls_child child;
    struct ls_verdicts verdicts;
    const char *unchecked; /* Why the program made no check, or NULL if it made one. */
    int failure_status;    /* What suits an error: 126 or 127 as in a shell, or 24. */
};

/* Returns once the program has ended. Fails if it could not be started. */
ls_error ls_launch(const struct ls_launch *launch, struct ls_launch_outcome *outcome);

#endif
