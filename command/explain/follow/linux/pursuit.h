/* The state of a process that is being followed, and of each block in it. Only the files of this
 * folder use it. docs/dev/explaining.md has the method. */
#ifndef LS_COMMAND_EXPLAIN_FOLLOW_PURSUIT_H
#define LS_COMMAND_EXPLAIN_FOLLOW_PURSUIT_H

#include "command/explain/follow/follow.h"
#include "command/explain/trace/linux/tail_calls.h"
#include "scanner/base/map.h"
#include "scanner/protocol/desk.h"

enum {
    LS_WORD = sizeof(uintptr_t),
    LS_USE_WORDS = 4,
    LS_TRAIL_WATCHES = 2, /* For a holder or a return, and for the first word. */
    LS_MOST_REBIRTHS = 2000,
    LS_STALE_SLOTS = 2,
    LS_STALE_LOCALS = 8,
    LS_STEP_RING = 1024,
    LS_RARE_CHECKPOINTS = 1 << 16, /* Calls of the allocator between them. */
};

struct ls_followed {
    struct ls_follow *follow;
    struct ls_tracee tracee;
    struct ls_remote remote;
    struct ls_desk desk; /* As it was last read, with the tracer's own changes. */
    bool has_watchpoints;
    struct ls_pursuit *pursuits[LS_MOST_CASES];
    struct ls_pursuit *trails[LS_MOST_TRAILS]; /* As on the desk. */
    struct ls_map ledger_slots;
    LS_VECTOR(uintptr_t) ledger_chunks;
    struct ls_range main_arena;
    ls_ranges dead_stacks, allocator_memory;
    struct ls_map debug_info_index;
    LS_VECTOR(struct ls_debug_info *) debug_infos;
};

/* A word outside the stacks that points into the block. */
struct ls_slot {
    uintptr_t address;
    enum ls_holder_kind kind;
    struct ls_spot spot;
    uint32_t site; /* Of a block. */
    int thread;    /* With whose end the word goes, or 0. */
};

/* The copies of the pointer that one thread has. */
struct ls_locals {
    uint64_t registers;
    uintptr_t innermost, outermost; /* Words of its stack, or 0. */
};

/* The copies that the frames above a block's birth already had, of an earlier block's address. */
struct ls_stale_locals {
    int thread;
    uintptr_t words[LS_STALE_LOCALS];
    uint64_t registers;
    uintptr_t highest_sp; /* The frames above have not run since the birth. */
};

/* What a trail has cost. Limits are on counts and not on time, so load changes no story. */
struct ls_spending {
    uint64_t rebirths, steps, episodes, uses, slot_writes, stray_stops, system_calls;
    uint64_t searches, search_bytes, spare_searches, spare_bytes;
};

/* A stretch in which only locals are known to hold the pointer. One frame is followed at a time:
 * by steps, or at full speed until it returns. */
struct ls_episode {
    struct ls_traced_thread *thread;
    struct ls_live_frames frames;
    struct ls_locals locals;
    uintptr_t pc, sp; /* Before the last step. */
    /* The code has taken hold of the pointer since its last end in a local was noted. Other copies
     * are what registers happen to have left. */
    bool is_owned;
    bool is_result;   /* The last function to have it has returned it. */
    bool is_given;    /* And that on purpose, and the frame has made no call since. */
    bool is_unsought; /* It may have been stored since the last search. */
    bool must_search; /* And so it was, or moved, by a call that is still running. */
    bool is_clean;    /* No dead word of the stack has it. */
    uint32_t steps, idle_steps, frame_steps[LS_SEEN_DEPTH + 1];
    struct {
        uintptr_t pc, frame_end;
    } ring[LS_STEP_RING];
    struct ls_handling {
        uintptr_t frame_end, function, first, last;
    } handlings[LS_SEEN_DEPTH + 1];
    uint32_t least_depth; /* Frames that are deeper were entered by steps. */
    int64_t checkpoint_gap;

    /* While a return is awaited. */
    uintptr_t return_slot, return_address;
    uintptr_t lowest_local; /* Copies below are not watched, being those of passing frames. */
    uint32_t false_alarms, leap_steps;
    bool was_abandoned, has_jumped;
    struct ls_loss blame;      /* If no local has the pointer afterwards. */
    struct ls_seen_stack jump; /* The latest throw or longjmp. */
};

enum ls_trail_state {
    LS_TRAIL_NONE,
    LS_TRAIL_HELD,
    LS_TRAIL_STEPPING,
    LS_TRAIL_AWAITING,
    LS_TRAIL_BLIND, /* There are no watchpoints. */
    LS_TRAIL_LOST,
};

struct ls_count_probe {
    uintptr_t address; /* 0 unless it is being watched. */
    uint32_t member;
    uint64_t hits;
    struct ls_count_half {
        uint32_t value;
        uint64_t raises;
        bool is_ruled_out, was_lowered;
    } halves[2];
    struct ls_map by_stack;
    LS_VECTOR(struct ls_changer {
        struct ls_seen_stack *stack;
        struct ls_count_tally tallies[2];
        int direction[2];
        bool has_direction;
        int64_t unsure; /* Hits that raced with others before the direction was known. */
    })
    changers;
    struct ls_seen_holder holder;
};

struct ls_pursuit {
    struct ls_followed *process;
    const struct ls_quest *quest;
    struct ls_finding *finding;
    struct ls_range block;
    ls_ranges members;
    uintptr_t use_words[LS_USE_WORDS]; /* The block's first word, and then the likeliest, or 0. */

    enum ls_trail_state state;
    struct ls_slot slot;
    /* Words that pointed to an earlier block at this address, and have not been written since. */
    uintptr_t stale[LS_STALE_SLOTS];
    struct ls_stale_locals stale_locals;
    uintptr_t loser_end; /* Of the frame that made the last stored loss, until it returns. */
    int loser_thread;
    uint32_t glances;
    struct ls_episode episode;
    struct ls_spending spent;
    struct ls_count_probe probes[LS_MOST_COUNT_WORDS];
};

static inline bool ls_holds(const struct ls_pursuit *pursuit, uintptr_t word)
{
    return ls_points_into(pursuit->members.items, pursuit->members.count, word);
}

static inline bool ls_is_local(const struct ls_pursuit *pursuit)
{
    return pursuit->state == LS_TRAIL_STEPPING || pursuit->state == LS_TRAIL_AWAITING;
}

/* Such copies outlast a call. */
static inline bool ls_locals_are_kept(struct ls_locals locals)
{
    return locals.innermost || (locals.registers & LS_CALLEE_SAVED);
}

/* A limit for a short program, raised for one that takes longer anyway. */
static inline uint64_t ls_allowance(const struct ls_pursuit *pursuit, uint64_t base)
{
    return base + (uint64_t)((double)base * pursuit->process->follow->first_run_seconds / 2);
}

/* ledger.c: the live block around an address. */
struct ls_ledger_reader {
    struct ls_followed *process;
    struct {
        uint64_t number_plus_one;
        struct ls_ledger_entry entries[256];
    } windows[LS_LEDGER_LEVELS];
};

struct ls_ledger_answer {
    struct ls_range block; /* Empty if there is none. */
    uint32_t site;
    bool is_among_blocks; /* Small ones lie just before it. */
};

/* A reader is good until the process runs on. */
struct ls_ledger_answer ls_ledger_look_up(struct ls_ledger_reader *reader, uintptr_t address);
void ls_read_site(struct ls_followed *process, uint32_t site, struct ls_seen_stack *stack);

/* slots.c: whether a word is one that a check would scan, and no local. */
bool ls_classify_slot(struct ls_ledger_reader *reader, uintptr_t address, struct ls_slot *slot);

/* search.c. Both stop the process, and pass over words in `dying`. */
bool ls_search(struct ls_pursuit *pursuit, struct ls_range dying, struct ls_slot *slot);
/* Looks only near the last slot, and where the thread's registers point. */
bool ls_glance(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread,
               struct ls_range dying, struct ls_slot *slot);
void ls_find_stale_slots(struct ls_pursuit *pursuit);

/* locals.c */
struct ls_locals ls_look_at_locals(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                                   bool with_red_zone);
/* At the birth, with the allocator's frame first. */
void ls_note_stale_locals(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                          const struct ls_live_frames *frames);
void ls_note_stale_push(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread);
/* After a return to the first of `frames`. */
void ls_review_stale_locals(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread,
                            const struct ls_live_frames *frames);
/* Zeroes the copies below `top`, which later frames would seem to own. Gives false if it cannot. */
bool ls_wipe_dead_stack(struct ls_pursuit *pursuit, const struct ls_live_frames *frames,
                        uintptr_t top);

/* trail.c. `call` is the thread's, at the birth of the last member. */
void ls_trail_begin(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                    const struct ls_desk_call *call);
void ls_trail_take_news(struct ls_pursuit *pursuit, struct ls_traced_thread *thread);
void ls_trail_finish(struct ls_pursuit *pursuit);
/* Searches, and if there is a holder, watches that. A spare search is made only while cheap. */
bool ls_trail_seek(struct ls_pursuit *pursuit, struct ls_traced_thread *thread, bool is_spare);
/* The same for a holder that has let go, which passes over `dying`. True also if it gave up. */
bool ls_trail_seek_outside(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread,
                           struct ls_range dying);
/* The locals of the episode's thread have ended. */
void ls_trail_conclude(struct ls_pursuit *pursuit);
void ls_trail_give_up(struct ls_pursuit *pursuit, const char *why);
void ls_trail_forget_losses(struct ls_pursuit *pursuit);
/* The frames of a thread that is calling the tracer, with the hook's own first. */
void ls_read_hook_frames(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread,
                         const struct ls_desk_call *call, struct ls_live_frames *frames);

/* holder.c */
void ls_holder_freed(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                     const struct ls_desk_call *call);
void ls_holder_written(struct ls_pursuit *pursuit, struct ls_traced_thread *thread);
bool ls_holder_wants_system_calls(const struct ls_pursuit *pursuit);
void ls_holder_after_system_call(struct ls_pursuit *pursuit, struct ls_traced_thread *thread);
void ls_holder_ends_with_thread(struct ls_pursuit *pursuit, struct ls_traced_thread *thread);
void ls_holder_outlives_run(struct ls_pursuit *pursuit);

/* uses.c. The last gives whether the thread's news is of a use. */
void ls_choose_use_words(struct ls_pursuit *pursuit);
bool ls_trail_watches_uses(const struct ls_pursuit *pursuit);
bool ls_take_use(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread);

/* episode.c. With `in_hook`, the first of `frames` is the allocator's. */
void ls_episode_begin(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                      const struct ls_live_frames *frames, bool in_hook, bool is_owned);
void ls_episode_step(struct ls_pursuit *pursuit);
/* Goes on from the frame that the thread has come back to. `loss` tells of the one that it left. */
void ls_episode_returned(struct ls_pursuit *pursuit, const struct ls_loss *loss);
void ls_episode_claim(struct ls_pursuit *pursuit);

/* handling.c. The thread is handling the pointer with these frames. */
void ls_note_handling(struct ls_episode *episode, const struct ls_live_frames *frames);
/* For the episode's frame number `at`. */
void ls_describe_handling(struct ls_pursuit *pursuit, uint32_t at, struct ls_loss *loss);
/* By the debug information, since a function may also leave the pointer there by chance. */
bool ls_returns_pointer(struct ls_pursuit *pursuit, uintptr_t function);
void ls_close_debug_infos(struct ls_followed *process);

/* awaiting.c: runs at full speed until the episode's first frame has gone. */
enum ls_awaited {
    LS_AWAIT_CALLEE,    /* Its caller answers for the pointer. */
    LS_AWAIT_ABANDONED, /* It does itself, but is stepped no further. */
};

void ls_await(struct ls_pursuit *pursuit, enum ls_awaited awaited);
void ls_await_take_trap(struct ls_pursuit *pursuit, struct ls_traced_thread *thread);
void ls_await_checkpoint(struct ls_pursuit *pursuit, struct ls_traced_thread *thread);
/* For a frame that will never return: notes the loss if it was left by a jump. */
void ls_await_give_up(struct ls_pursuit *pursuit, bool thread_has_ended);
struct ls_watch ls_await_watch(const struct ls_pursuit *pursuit);

/* counts.c */
void ls_probe_begin(struct ls_pursuit *pursuit, unsigned word, const struct ls_desk_call *birth);
bool ls_probe_was_hit(const struct ls_pursuit *pursuit, const struct ls_count_probe *probe);
/* The process must be stopped. */
void ls_probe_take_hits(struct ls_pursuit *pursuit, struct ls_count_probe *probe);
void ls_probes_finish(struct ls_pursuit *pursuit);

/* watches.c: gives each thread its watchpoints, tells the desk what is wanted, and resumes.
 * Gives false if it had to stop the running threads instead, which may have news. */
bool ls_followed_resume(struct ls_followed *process);
/* How many watchpoints the tasks in hand cannot do without. */
unsigned ls_watches_reserved(const struct ls_followed *process);

/* process.c. These give NULL or false once the process is no longer traced. */
struct ls_followed *ls_followed_attach(struct ls_follow *follow, struct ls_tracer *tracer, int pid,
                                       uintptr_t desk);
bool ls_followed_take_news(struct ls_followed *process);
void ls_followed_release(struct ls_followed *process);

#define LS_WRITE_DESK(process, member)                                                           \
    ls_remote_write(&(process)->remote, (process)->desk.self + offsetof(struct ls_desk, member), \
                    (const void *)&(process)->desk.member, sizeof(process)->desk.member)

#endif
