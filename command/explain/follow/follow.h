/* Follows blocks through one run of the program. */
#ifndef LS_COMMAND_EXPLAIN_FOLLOW_FOLLOW_H
#define LS_COMMAND_EXPLAIN_FOLLOW_FOLLOW_H

#include "command/explain/story/sighting.h"
#include "scanner/protocol/casebook.h"

/* What is to be found out about a block. Each part takes some of the processor's watchpoints. */
struct ls_tasks {
    bool trail;     /* Its last pointer and its last use. */
    unsigned words; /* A bit for each of the specimen's count words. */
};

struct ls_quest {
    const struct ls_specimen *specimen;
    struct ls_tasks tasks;
    bool suspects_kernel; /* Its pointer has vanished unseen before, so system calls are watched. */
};

/* What came of a quest in one process that allocated the block. */
struct ls_finding {
    int pid;
    uint32_t case_index;
    bool was_freed, vanished;
    struct ls_tasks done; /* The rest found no watchpoint free. */
    struct ls_sighting sighting;
};

struct ls_follow {
    struct ls_casebook *book;
    const struct ls_quest *quests; /* One for each of the book's cases. */
    double first_run_seconds;
    /* Runs in a child of the command, and returns when the program has ended. */
    void (*run_program)(void *context);
    void *context;
    struct ls_arena *arena;

    LS_VECTOR(struct ls_finding *) findings;
    ls_error obstacle; /* Why some process could not be followed, or the run did not end. */
    bool was_interrupted;
};

/* NULL if blocks can be followed on this system. Runs are then made as alike as they can be. */
ls_error ls_follow_prepare(void);

void ls_follow_run(struct ls_follow *follow);

#endif
