/* Follows the pointers to a block. One holder is watched, however many there are; when it lets go,
 * another is looked for. While there is none, episode.c follows the locals. */
#include "command/explain/follow/linux/pursuit.h"

enum {
    MOST_HAND_OVERS = 100000,
    MOST_SEARCHES = 4000,
    SPARE_SEARCHES = 500,
    /* Every so many hand-overs, a neighbour is not taken for the next holder. See choose(). */
    GLANCES_IN_A_ROW = 16,
};

#define MOST_SEARCH_BYTES (16ULL << 30)
#define SPARE_BYTES (192ULL << 20)

static const struct ls_range nothing;

static void leave_desk(struct ls_pursuit *pursuit)
{
    for (size_t at = 0; at < LS_MOST_TRAILS; at++)
        if (pursuit->process->trails[at] == pursuit)
            pursuit->process->trails[at] = NULL;
}

static bool join_desk(struct ls_pursuit *pursuit)
{
    for (size_t at = 0; at < LS_MOST_TRAILS; at++) {
        if (!pursuit->process->trails[at]) {
            pursuit->process->trails[at] = pursuit;
            return true;
        }
    }
    return false;
}

void ls_trail_forget_losses(struct ls_pursuit *pursuit)
{
    struct ls_sighting *sighting = &pursuit->finding->sighting;
    sighting->stored.is_known = sighting->local.is_known = sighting->was_handed_over = false;
}

void ls_trail_give_up(struct ls_pursuit *pursuit, const char *why)
{
    ls_trail_forget_losses(pursuit);
    pursuit->finding->sighting.gap = why;
    pursuit->finding->sighting.last_use.depth = 0;
    pursuit->state = LS_TRAIL_NONE;
    leave_desk(pursuit);
}

static void hold(struct ls_pursuit *pursuit, struct ls_slot slot)
{
    ls_trail_forget_losses(pursuit);
    pursuit->finding->sighting.storing.depth = 0;
    pursuit->slot = slot;
    if (pursuit->state != LS_TRAIL_BLIND)
        pursuit->state = LS_TRAIL_HELD;
}

bool ls_trail_seek_outside(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread,
                           struct ls_range dying)
{
    struct ls_slot slot;
    bool found = ++pursuit->glances % GLANCES_IN_A_ROW && ls_glance(pursuit, thread, dying, &slot);
    if (pursuit->glances > ls_allowance(pursuit, MOST_HAND_OVERS) ||
        pursuit->spent.searches > ls_allowance(pursuit, MOST_SEARCHES) ||
        pursuit->spent.search_bytes > ls_allowance(pursuit, MOST_SEARCH_BYTES)) {
        ls_trail_give_up(pursuit, "its pointer changed hands too often to be followed");
        return true;
    }
    if (found || (found = ls_search(pursuit, dying, &slot)))
        hold(pursuit, slot);
    return found;
}

static bool can_spare_search(const struct ls_spending *spent)
{
    uint64_t usual = spent->search_bytes / ls_max(spent->searches, 1);
    return spent->spare_searches < SPARE_SEARCHES && spent->spare_bytes + usual < SPARE_BYTES;
}

/* At a function's first instruction, it was the caller that stored it before the call. */
static void note_storing(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread)
{
    struct ls_live_frames frames;
    bool is_at_entry = ls_function_around(&pursuit->process->remote, thread->cpu.registers.pc) ==
                       thread->cpu.registers.pc;
    ls_frames_read_at_hit(&frames, &pursuit->process->remote, thread);
    if (is_at_entry)
        frames.at->code = frames.at->function;
    ls_frames_keep(&pursuit->finding->sighting.storing, &pursuit->process->remote, &frames, 0);
}

bool ls_trail_seek(struct ls_pursuit *pursuit, struct ls_traced_thread *thread, bool is_spare)
{
    struct ls_spending *spent = &pursuit->spent;
    struct ls_slot slot;
    if (is_spare && !can_spare_search(spent)) {
        bool found = ls_glance(pursuit, thread, nothing, &slot);
        if (found)
            hold(pursuit, slot);
        return found;
    }
    uint64_t before = spent->search_bytes;
    bool is_fresh = ls_is_local(pursuit) && thread == pursuit->episode.thread &&
                    !pursuit->episode.was_abandoned && can_spare_search(spent);
    bool found = ls_trail_seek_outside(pursuit, thread, nothing);
    if (is_fresh && pursuit->state == LS_TRAIL_HELD && thread->state != LS_GONE)
        note_storing(pursuit, thread);
    spent->spare_searches += is_spare;
    spent->spare_bytes += is_spare ? spent->search_bytes - before : 0;
    pursuit->episode.is_unsought = pursuit->episode.must_search = false;
    return found;
}

void ls_read_hook_frames(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread,
                         const struct ls_desk_call *call, struct ls_live_frames *frames)
{
    ls_frames_read(frames, &pursuit->process->remote, thread);
    for (uint32_t at = 1; at < frames->depth; at++) {
        if (frames->at[at].code == call->caller) {
            ls_frames_drop(frames, at - 1);
            return;
        }
    }
}

void ls_trail_begin(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                    const struct ls_desk_call *call)
{
    join_desk(pursuit);
    ls_choose_use_words(pursuit);
    pursuit->slot = (struct ls_slot){0};
    memset(pursuit->stale, 0, sizeof pursuit->stale);
    pursuit->stale_locals = (struct ls_stale_locals){0};
    pursuit->state = LS_TRAIL_BLIND;
    if (!pursuit->process->has_watchpoints)
        return;
    pursuit->state = LS_TRAIL_AWAITING;
    bool is_new = pursuit->members.count == 1;
    if (!is_new && ls_trail_seek(pursuit, thread, false))
        return;
    struct ls_live_frames frames;
    ls_read_hook_frames(pursuit, thread, call, &frames);
    /* What realloc gives may be the very block that the old pointers are for, and posix_memalign
     * has already stored it. */
    if (is_new && !strstr(call->hook, "realloc") && !strstr(call->hook, "posix")) {
        ls_find_stale_slots(pursuit);
        ls_note_stale_locals(pursuit, thread, &frames);
    }
    ls_episode_begin(pursuit, thread, &frames, true, true);
}

void ls_trail_conclude(struct ls_pursuit *pursuit)
{
    struct ls_followed *process = pursuit->process;
    struct ls_traced_thread *last = pursuit->episode.thread;
    if (ls_trail_seek(pursuit, last, false))
        return;
    LS_FOR_EACH (thread, &process->tracee.threads) {
        if (*thread == last || (*thread)->state == LS_GONE)
            continue;
        struct ls_locals locals = ls_look_at_locals(pursuit, *thread, false);
        if (!ls_locals_are_kept(locals) &&
            (!locals.registers ||
             ls_remote_is_opaque(&process->remote, (*thread)->cpu.registers.pc)))
            continue;
        struct ls_live_frames frames;
        ls_frames_read(&frames, &process->remote, *thread);
        ls_episode_begin(pursuit, *thread, &frames, false, ls_locals_are_kept(locals));
        return;
    }
    pursuit->state = LS_TRAIL_LOST;
    leave_desk(pursuit);
    ls_probes_finish(pursuit);
}

/* The pointer had been hidden, as in an ended thread's result, the kernel or a disguise. */
static void revive(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    if (!join_desk(pursuit)) {
        ls_trail_give_up(pursuit, "it was used after the last pointer that could be seen was gone");
        return;
    }
    struct ls_live_frames frames;
    ls_trail_forget_losses(pursuit);
    pursuit->stale_locals = (struct ls_stale_locals){0};
    pursuit->state = LS_TRAIL_AWAITING;
    if (ls_trail_seek(pursuit, thread, false))
        return;
    ls_frames_read(&frames, &pursuit->process->remote, thread);
    ls_episode_begin(pursuit, thread, &frames, false, true);
}

static void forget_written(uintptr_t stale[], size_t count, const struct ls_traced_thread *thread)
{
    for (size_t at = 0; at < count; at++)
        if (stale[at] && ls_thread_has_hit(thread, stale[at]))
            stale[at] = 0;
}

static void take_trap(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    enum ls_trail_state state = pursuit->state;
    bool is_use = ls_take_use(pursuit, thread);
    forget_written(pursuit->stale, LS_STALE_SLOTS, thread);
    forget_written(pursuit->stale_locals.words, LS_STALE_LOCALS, thread);
    if (state == LS_TRAIL_HELD && ls_thread_has_hit(thread, pursuit->slot.address))
        ls_holder_written(pursuit, thread);
    else if (state == LS_TRAIL_STEPPING && pursuit->episode.thread == thread &&
             (thread->causes & LS_TRAP_STEPPED))
        ls_episode_step(pursuit);
    else if (state == LS_TRAIL_LOST && is_use)
        revive(pursuit, thread);
    else if (state == LS_TRAIL_AWAITING)
        ls_await_take_trap(pursuit, thread);
    if (is_use && state == LS_TRAIL_AWAITING && pursuit->state == state)
        ls_trail_seek(pursuit, thread, true);
}

static void take_thread_end(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    if (ls_is_local(pursuit) && pursuit->episode.thread == thread) {
        ls_await_give_up(pursuit, true);
        ls_trail_conclude(pursuit);
    } else if (pursuit->state == LS_TRAIL_HELD && pursuit->slot.thread == thread->id) {
        ls_holder_ends_with_thread(pursuit, thread);
    }
}

void ls_trail_take_news(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    if (thread->news == LS_NEWS_TRAP)
        take_trap(pursuit, thread);
    else if (thread->news == LS_NEWS_ENDED)
        take_thread_end(pursuit, thread);
    else if (thread->news == LS_NEWS_SYSTEM_CALL && pursuit->state == LS_TRAIL_HELD)
        ls_holder_after_system_call(pursuit, thread);
    else if (thread->signal && pursuit->state == LS_TRAIL_STEPPING &&
             pursuit->episode.thread == thread)
        ls_await(pursuit, LS_AWAIT_ABANDONED);
}

void ls_trail_finish(struct ls_pursuit *pursuit)
{
    struct ls_sighting *sighting = &pursuit->finding->sighting;
    if (pursuit->state == LS_TRAIL_HELD) {
        ls_holder_outlives_run(pursuit);
    } else if (pursuit->state == LS_TRAIL_AWAITING) {
        ls_await_give_up(pursuit, false);
    } else if (pursuit->state == LS_TRAIL_BLIND) {
        sighting->stored.remark = "without watchpoints, a later holder may have gone unseen";
        if (!sighting->stored.is_known)
            sighting->gap = "watchpoints are not to be had here, and no holder of it was freed";
    }
    if (pursuit->state != LS_TRAIL_NONE && !sighting->gap && !sighting->stored.is_known &&
        !sighting->local.is_known)
        sighting->gap = "only locals held it, and their end was not seen";
    pursuit->state = LS_TRAIL_NONE;
    leave_desk(pursuit);
}
