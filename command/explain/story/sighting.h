/* What was seen of one block while it was followed, before any of it has a name. */
#ifndef LS_COMMAND_EXPLAIN_STORY_SIGHTING_H
#define LS_COMMAND_EXPLAIN_STORY_SIGHTING_H

#include "scanner/model/model.h"

enum { LS_SEEN_DEPTH = 128, LS_SEEN_STEPS = 96 };

#define LS_UNKNOWN_OFFSET UINT64_MAX

/* An address in a module's file, or a run-time address without a module. */
struct ls_spot {
    const struct ls_module *module;
    uint64_t offset;
    bool is_inferred; /* It is no frame, but a jump that must have led to the next one in. */
};

struct ls_seen_stack {
    const char *hook; /* The allocator's function that the first spot called, or NULL. */
    uint32_t depth;
    bool cut;
    struct ls_spot spots[LS_SEEN_DEPTH];
};

enum ls_holder_kind {
    LS_HELD_UNKNOWN,
    LS_HELD_IN_BLOCK,
    LS_HELD_IN_VARIABLE,
    LS_HELD_IN_LOCAL,
    LS_HELD_IN_THREAD_LOCAL,
    LS_HELD_AS_THREAD_ARGUMENT,
    LS_HELD_IN_MAPPING,
};

struct ls_seen_holder {
    enum ls_holder_kind kind;
    /* A variable's address, a thread's function, the frame that has a local, or an offset in a
     * block. */
    struct ls_spot spot;
    struct ls_seen_stack allocation;
};

struct ls_loss {
    bool is_known;
    enum ls_event_kind kind;
    struct ls_seen_holder holder;
    struct ls_seen_stack stack;
    const char *remark;
    /* The rest is about the first frame of a local's loss, as far as it is known. */
    struct ls_spot function, first_handled, last_handled;
    bool has_returned;
    /* Its last instructions, in the order in which they ran. */
    uint32_t step_count;
    struct ls_spot steps[LS_SEEN_STEPS];
};

/* The changes that one stack made to a count. */
struct ls_count_tally {
    const struct ls_seen_stack *stack;
    int64_t raised, lowered;
    uint64_t last_time;
    bool is_creation; /* It gave the count its first value. */
};

struct ls_seen_count {
    uint32_t member;
    struct ls_seen_holder holder;
    LS_VECTOR(struct ls_count_tally) tallies;
};

struct ls_sighting {
    /* The last loss from a block or variable, and the end of the locals that outlived that. */
    struct ls_loss stored, local;
    bool was_handed_over;         /* Those locals were put to use, so they were no leftovers. */
    struct ls_seen_stack storing; /* The call that gave the last holder its pointer, if known. */
    struct ls_seen_stack last_use;
    LS_VECTOR(struct ls_seen_count) counts;
    const char *gap; /* Why the loss, or else a count, could not be followed; or NULL. */
};

#endif
