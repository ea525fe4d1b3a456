/* The leaks that are to be explained, and how far each has got. */
#ifndef LS_COMMAND_EXPLAIN_CASES_H
#define LS_COMMAND_EXPLAIN_CASES_H

#include "command/explain/follow/follow.h"
#include "scanner/base/map.h"

/* Which block a run looks for. Each way is tried if the one before has found no leak. */
enum ls_aim {
    LS_AIM_SAME_BLOCK,
    LS_AIM_ANY_COMMAND, /* The same, whatever the process's arguments are. */
    LS_AIM_ANY_BLOCK,
};

struct ls_case {
    uint32_t stack; /* The record's. */
    struct ls_specimen specimen;
    const struct ls_birth *births;
    enum ls_aim aim;
    struct ls_quest quest; /* What is left to do. */
    struct ls_sighting sighting;
};

typedef LS_VECTOR(struct ls_case) ls_cases;

/* A record may stand for several stacks that read alike. This knows one that leaked, by the key
 * that its process gave it. Start from `{.arena = arena}`. */
struct ls_leak_origins {
    struct ls_arena *arena;
    struct ls_map by_source;
    LS_VECTOR(uint64_t) birth_keys;
};

/* For a suite's `observe`. */
void ls_origins_note(void *context, const struct ls_report *report, struct ls_arena *scratch);

/* A case for each of the `most` largest direct records that are `chosen`, from the first run's
 * casebook. */
ls_cases ls_cases_open(const struct ls_report *report, const bool *chosen, size_t most,
                       const struct ls_casebook *book, const struct ls_leak_origins *origins);

static inline bool ls_case_is_open(const struct ls_case *leak)
{
    return leak->quest.tasks.trail || leak->quest.tasks.words;
}

/* Gives up what is left to do. `why` matters if the loss has not been followed yet. */
void ls_case_close(struct ls_case *leak, const char *why);

/* One run's cases, in the order of its casebook. */
struct ls_docket {
    size_t count;
    struct ls_case *cases[LS_MOST_CASES];
    struct ls_quest quests[LS_MOST_CASES];
};

/* Enters as many of the open cases as there is room for in an empty casebook. */
void ls_docket_fill(struct ls_docket *docket, const ls_cases *cases, struct ls_casebook *book);

/* Keeps what was seen of the blocks that leaked again, and chooses what to try next. */
void ls_docket_settle(const struct ls_docket *docket, const struct ls_follow *follow);

#endif
