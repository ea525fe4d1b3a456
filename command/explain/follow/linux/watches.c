/* Shares a thread's four watchpoints among all that would like one. */
#include "command/explain/follow/linux/pursuit.h"

enum { MOST_GUARD_STOPS = 5000 };

/* The first three are reserved when a task is taken on. The others make a story more exact. */
enum rank {
    RANK_TRAIL,
    RANK_COUNT,
    RANK_FIRST_WORD,
    RANK_STALE,
    RANK_LOCAL,
    RANK_STALE_LOCALS,
    RANK_JUMP_GUARD,
    RANK_FURTHER_WORDS,
    RANK_AFTER_THE_LOSS,
    RANKS,
};

static bool grant(struct ls_watch watches[], uintptr_t address, enum ls_watch_kind kind)
{
    for (size_t at = 0; address && at < LS_WATCHES; at++) {
        if (!watches[at].kind || watches[at].address == address) {
            watches[at] = (struct ls_watch){address, ls_max(kind, watches[at].kind)};
            return true;
        }
    }
    return false;
}

static void ask_for_trail(struct ls_watch watches[], const struct ls_pursuit *pursuit,
                          bool is_awaiting)
{
    if (pursuit->state == LS_TRAIL_HELD)
        grant(watches, pursuit->slot.address, LS_WATCH_WRITE);
    else if (is_awaiting)
        grant(watches, ls_await_watch(pursuit).address, ls_await_watch(pursuit).kind);
}

/* A stale slot that is not watched may be given the pointer unseen, so it counts from then on. */
static void ask_for_stale(struct ls_watch watches[], struct ls_pursuit *pursuit)
{
    bool is_active = pursuit->state == LS_TRAIL_HELD || ls_is_local(pursuit);
    for (size_t at = 0; is_active && at < LS_STALE_SLOTS; at++)
        if (!grant(watches, pursuit->stale[at], LS_WATCH_WRITE))
            pursuit->stale[at] = 0;
}

static void ask(struct ls_watch watches[], struct ls_pursuit *pursuit,
                const struct ls_traced_thread *thread, enum rank rank)
{
    bool is_awaiting = pursuit->state == LS_TRAIL_AWAITING && pursuit->episode.thread == thread;
    bool has_stops_left = pursuit->spent.stray_stops < MOST_GUARD_STOPS;
    bool watches_uses = ls_trail_watches_uses(pursuit), is_lost = pursuit->state == LS_TRAIL_LOST;
    if (rank == RANK_TRAIL)
        ask_for_trail(watches, pursuit, is_awaiting);
    for (size_t word = 0; rank == RANK_COUNT && word < LS_MOST_COUNT_WORDS; word++)
        grant(watches, pursuit->probes[word].address, LS_WATCH_WRITE);
    if (watches_uses && rank == (is_lost ? RANK_AFTER_THE_LOSS : RANK_FIRST_WORD))
        grant(watches, pursuit->block.start, LS_WATCH_ACCESS);
    if (rank == RANK_STALE)
        ask_for_stale(watches, pursuit);
    if (rank == RANK_LOCAL && is_awaiting && has_stops_left)
        grant(watches, pursuit->episode.locals.outermost, LS_WATCH_WRITE);
    for (size_t at = 0; rank == RANK_STALE_LOCALS && at < LS_STALE_LOCALS; at++)
        if (ls_is_local(pursuit) && pursuit->stale_locals.thread == thread->id)
            grant(watches, pursuit->stale_locals.words[at], LS_WATCH_WRITE);
    if (rank == RANK_JUMP_GUARD && is_awaiting && has_stops_left)
        grant(watches, ls_jump_guard(&thread->cpu), LS_WATCH_ACCESS);
    for (uintptr_t at = 1; rank == RANK_FURTHER_WORDS && at < LS_USE_WORDS; at++)
        if (watches_uses && !is_lost)
            grant(watches, pursuit->use_words[at], LS_WATCH_ACCESS);
}

static void choose_watches(struct ls_followed *process, const struct ls_traced_thread *thread,
                           struct ls_watch watches[])
{
    memset(watches, 0, LS_WATCHES * sizeof *watches);
    for (enum rank rank = 0; process->has_watchpoints && rank < RANKS; rank++)
        for (size_t index = 0; index < process->follow->book->case_count; index++)
            if (process->pursuits[index])
                ask(watches, process->pursuits[index], thread, rank);
}

unsigned ls_watches_reserved(const struct ls_followed *process)
{
    unsigned reserved = 0;
    for (size_t index = 0; index < process->follow->book->case_count; index++) {
        const struct ls_pursuit *pursuit = process->pursuits[index];
        bool has_trail =
            pursuit && pursuit->state != LS_TRAIL_NONE && pursuit->state != LS_TRAIL_LOST;
        reserved += has_trail ? LS_TRAIL_WATCHES : 0;
        for (size_t word = 0; pursuit && word < LS_MOST_COUNT_WORDS; word++)
            reserved += pursuit->probes[word].address &&
                        !(has_trail && pursuit->probes[word].address == pursuit->block.start);
    }
    return reserved;
}

static enum ls_pace pace_of(const struct ls_followed *process,
                            const struct ls_traced_thread *thread)
{
    enum ls_pace pace = LS_PACE_FREE;
    for (size_t at = 0; at < LS_MOST_TRAILS; at++) {
        const struct ls_pursuit *pursuit = process->trails[at];
        if (pursuit && ls_is_local(pursuit) && pursuit->episode.thread == thread &&
            (pursuit->state == LS_TRAIL_STEPPING || pursuit->episode.leap_steps))
            return LS_PACE_STEP;
        if (pursuit && ls_holder_wants_system_calls(pursuit))
            pace = LS_PACE_SYSTEM_CALL;
    }
    return pace;
}

static struct ls_desk_trail wish_of(const struct ls_pursuit *pursuit)
{
    if (!pursuit || pursuit->state == LS_TRAIL_HELD)
        return (struct ls_desk_trail){.slot = pursuit ? pursuit->slot.address : 0};
    return (struct ls_desk_trail){.case_plus_one = pursuit->finding->case_index + 1};
}

/* Gives true if the desk has to change. `desk.countdown` is what it was last set to. */
static bool update_desk(struct ls_followed *process, bool writes)
{
    struct ls_desk_trail trails[LS_MOST_TRAILS];
    int64_t gap = 0;
    bool differs = false;
    for (size_t at = 0; at < LS_MOST_TRAILS; at++) {
        const struct ls_pursuit *pursuit = process->trails[at];
        trails[at] = wish_of(pursuit);
        differs |= trails[at].slot != process->desk.trails[at].slot ||
                   trails[at].case_plus_one != process->desk.trails[at].case_plus_one;
        if (pursuit && ls_is_local(pursuit) && (!gap || pursuit->episode.checkpoint_gap < gap))
            gap = pursuit->episode.checkpoint_gap;
    }
    if (differs && writes) {
        memcpy(process->desk.trails, trails, sizeof trails);
        LS_WRITE_DESK(process, trails);
    }
    if (gap != process->desk.countdown && writes) {
        process->desk.countdown = gap;
        LS_WRITE_DESK(process, countdown);
    }
    return differs;
}

static bool needs_all_stopped(struct ls_followed *process)
{
    struct ls_watch watches[LS_WATCHES];
    LS_FOR_EACH (each, &process->tracee.threads) {
        const struct ls_traced_thread *thread = *each;
        if (thread->state != LS_RUNNING)
            continue;
        choose_watches(process, thread, watches);
        if (!ls_watches_are_equal(watches, thread->armed) || update_desk(process, false) ||
            (pace_of(process, thread) == LS_PACE_STEP && !thread->is_stepping))
            return true;
    }
    return false;
}

bool ls_followed_resume(struct ls_followed *process)
{
    if (needs_all_stopped(process)) {
        ls_tracee_stop(&process->tracee);
        return false;
    }
    update_desk(process, true);
    LS_FOR_EACH (thread, &process->tracee.threads) {
        struct ls_watch watches[LS_WATCHES];
        if ((*thread)->state != LS_STOPPED)
            continue;
        choose_watches(process, *thread, watches);
        ls_thread_arm(*thread, watches);
        ls_thread_resume(*thread, pace_of(process, *thread));
    }
    return true;
}
