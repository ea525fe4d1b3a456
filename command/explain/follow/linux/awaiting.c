/* Runs a frame at full speed until it returns, or a throw or longjmp leaves it. A watch on its
 * return address sees the return, the unwinder, and the next call that reuses the word. */
#include "command/explain/follow/linux/pursuit.h"

enum {
    /* The runtime reads the word for each allocation. After this many a breakpoint serves. */
    FALSE_ALARMS = 64,
    MOST_STRAY_STOPS = 20000,
    /* From longjmp's first look at the guard to its landing. */
    LEAP_STEPS = 64,
};

static void name_owner(struct ls_pursuit *pursuit, uint32_t first)
{
    struct ls_episode *episode = &pursuit->episode;
    uint32_t owner = first;
    while (owner + 1 < episode->frames.depth &&
           episode->locals.outermost >= episode->frames.at[owner].end)
        owner++;
    if (owner < episode->frames.depth && episode->locals.outermost)
        episode->blame.holder.spot =
            ls_remote_spot(&pursuit->process->remote, episode->frames.at[owner].code);
}

static void watch_return(struct ls_pursuit *pursuit)
{
    struct ls_episode *episode = &pursuit->episode;
    uintptr_t end = episode->frames.at->end;
    episode->return_slot = end ? end - LS_WORD : 0;
    episode->return_address = ls_remote_word(&pursuit->process->remote, episode->return_slot);
    episode->false_alarms = episode->leap_steps = 0;
    episode->is_unsought = true;
    episode->lowest_local =
        episode->was_abandoned && !episode->has_jumped ? episode->frames.at->sp : end;
    if (episode->locals.outermost < episode->lowest_local)
        episode->locals.outermost = 0;
    pursuit->state = LS_TRAIL_AWAITING;
}

void ls_await(struct ls_pursuit *pursuit, enum ls_awaited awaited)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    struct ls_live_frames *frames = &episode->frames;
    while (awaited == LS_AWAIT_CALLEE && frames->depth > 2 &&
           ls_remote_is_opaque(remote, frames->at[1].code))
        ls_frames_drop(frames, 1);
    episode->was_abandoned = awaited == LS_AWAIT_ABANDONED;
    episode->has_jumped = false;
    episode->blame = (struct ls_loss){.is_known = true, .kind = LS_STORY_OUT_OF_SCOPE};
    ls_frames_keep(&episode->blame.stack, remote, frames, !episode->was_abandoned);
    name_owner(pursuit, !episode->was_abandoned);
    watch_return(pursuit);
}

struct ls_watch ls_await_watch(const struct ls_pursuit *pursuit)
{
    const struct ls_episode *episode = &pursuit->episode;
    if (!episode->return_slot)
        return (struct ls_watch){0};
    return episode->false_alarms < FALSE_ALARMS
               ? (struct ls_watch){episode->return_slot, LS_WATCH_ACCESS}
               : (struct ls_watch){episode->return_address, LS_WATCH_EXECUTE};
}

/* The return address of the last call that it made is still just below where the frame was. */
static void blame_last_call(struct ls_pursuit *pursuit)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    const struct ls_live_frame *frame = episode->frames.at;
    uintptr_t call = ls_remote_word(remote, frame->sp - LS_WORD) - 1;
    bool is_known = frame->function && ls_remote_module_at(remote, call) &&
                    ls_function_around(remote, call) == frame->function;
    if (is_known)
        episode->blame.stack.spots[0] = ls_remote_spot(remote, call);
    episode->blame.remark = is_known ? "the function ran too long to see which return it took; "
                                       "this is the last call that it made"
                                     : "the function ran too long to see which return it took";
}

static void take_return(struct ls_pursuit *pursuit)
{
    struct ls_episode *episode = &pursuit->episode;
    if (!episode->has_jumped && episode->locals.outermost > episode->return_slot) {
        episode->blame.kind = LS_STORY_OVERWRITTEN;
        episode->blame.holder.kind = LS_HELD_IN_LOCAL;
    } else if (!episode->has_jumped && episode->was_abandoned) {
        blame_last_call(pursuit);
        ls_describe_handling(pursuit, 0, &episode->blame);
    }
    struct ls_loss blame = episode->blame;
    ls_episode_returned(pursuit, &blame);
}

static void blame_jump(struct ls_episode *episode)
{
    if (episode->has_jumped)
        return;
    episode->has_jumped = true;
    episode->blame.remark = "a throw or longjmp from this call left the function";
    if (!episode->jump.depth)
        return;
    if (!episode->blame.holder.spot.module)
        episode->blame.holder.spot = episode->blame.stack.spots[0];
    episode->blame.holder.kind = LS_HELD_IN_LOCAL;
    episode->blame.stack = episode->jump;
    episode->blame.remark = "that is the throw or jump that left the function";
}

static bool has_gone(struct ls_pursuit *pursuit, const struct ls_live_frames *now)
{
    const struct ls_episode *episode = &pursuit->episode;
    const struct ls_remote *remote = &pursuit->process->remote;
    uintptr_t slot = episode->return_slot, sp = now->at->sp;
    if (!slot || ls_remote_mapping(remote, slot) != ls_remote_mapping(remote, sp))
        return false;
    if (sp > slot || ls_remote_word(remote, slot) != episode->return_address)
        return true;
    for (uint32_t at = 0; at < now->depth; at++)
        if (now->at[at].end == slot + LS_WORD)
            return false;
    return now->is_whole;
}

static bool had_frame(const struct ls_live_frames *before, const struct ls_live_frame *frame)
{
    for (uint32_t at = 1; at < before->depth; at++)
        if (before->at[at].end == frame->end && before->at[at].function == frame->function)
            return true;
    return false;
}

/* Frames made since the jump lie over the dead copies, so they must return first. */
static void take_jump(struct ls_pursuit *pursuit, struct ls_live_frames *now)
{
    struct ls_episode *episode = &pursuit->episode;
    blame_jump(episode);
    uint32_t survivor = 0;
    while (survivor < now->depth && !had_frame(&episode->frames, &now->at[survivor]))
        survivor++;
    if (!survivor || survivor == now->depth) {
        take_return(pursuit);
        return;
    }
    ls_frames_drop(now, survivor - 1);
    episode->frames = *now;
    watch_return(pursuit);
}

static void keep_jump(struct ls_pursuit *pursuit, const struct ls_live_frames *now)
{
    struct ls_remote *remote = &pursuit->process->remote;
    uint32_t opaque = ls_frames_opaque(remote, now);
    ls_frames_keep(&pursuit->episode.jump, remote, now, opaque ? opaque - 1 : 0);
}

/* After a clean-up the program calls the unwinder itself, but that is no new throw. */
static void take_reader(struct ls_pursuit *pursuit, const struct ls_live_frames *now)
{
    struct ls_remote *remote = &pursuit->process->remote;
    uint32_t opaque = ls_frames_opaque(remote, now);
    if (!opaque || ls_frames_in_runtime(remote, now)) {
        if (++pursuit->episode.false_alarms == FALSE_ALARMS)
            pursuit->episode.jump.depth = 0;
    } else if (ls_remote_module_at(remote, now->at->code) !=
               ls_remote_module_at(remote, now->at[opaque - 1].code)) {
        keep_jump(pursuit, now);
    }
}

static void take_return_watch(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    struct ls_episode *episode = &pursuit->episode;
    if (thread->cpu.registers.pc == episode->return_address &&
        ls_thread_sp(thread) == episode->return_slot + LS_WORD) {
        take_return(pursuit);
        return;
    }
    struct ls_live_frames now;
    ls_frames_read(&now, &pursuit->process->remote, thread);
    if (has_gone(pursuit, &now))
        take_jump(pursuit, &now);
    else if (++pursuit->spent.stray_stops > ls_allowance(pursuit, MOST_STRAY_STOPS))
        ls_trail_give_up(pursuit, "the function that held it was too busy to be followed");
    else if (episode->false_alarms < FALSE_ALARMS)
        take_reader(pursuit, &now);
}

/* setjmp reads the guard too, but the steps that follow do not leave the frame. */
static void take_leap(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    bool has_landed = !ls_remote_is_opaque(remote, thread->cpu.registers.pc);
    pursuit->spent.stray_stops++;
    if (episode->leap_steps && !has_landed) {
        episode->leap_steps--;
        return;
    }
    struct ls_live_frames now;
    ls_frames_read(&now, remote, thread);
    episode->leap_steps = has_landed ? 0 : LEAP_STEPS;
    if (has_gone(pursuit, &now))
        take_jump(pursuit, &now);
    else if (has_landed)
        episode->jump.depth = 0;
    else
        keep_jump(pursuit, &now);
}

/* A callee has written to a local of a frame that is waiting for it. */
static void take_local_write(struct ls_pursuit *pursuit, struct ls_traced_thread *writer)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    pursuit->spent.stray_stops++;
    if (ls_holds(pursuit, ls_remote_word(remote, episode->locals.outermost)))
        return;
    struct ls_live_frames now;
    ls_tracee_stop(remote->tracee);
    ls_frames_read(&now, remote, episode->thread);
    if (has_gone(pursuit, &now)) {
        take_jump(pursuit, &now);
        return;
    }
    uintptr_t other = ls_look_at_locals(pursuit, episode->thread, false).outermost;
    episode->locals.outermost = other >= episode->lowest_local ? other : 0;
    if (episode->locals.outermost || episode->has_jumped)
        return;
    struct ls_loss *loss = &pursuit->finding->sighting.local;
    *loss =
        (struct ls_loss){.is_known = true,
                         .kind = LS_STORY_OVERWRITTEN,
                         .holder = {.kind = LS_HELD_IN_LOCAL, .spot = episode->blame.holder.spot}};
    ls_frames_read_at_hit(&now, remote, writer);
    ls_frames_keep(&loss->stack, remote, &now, 0);
    if (writer == episode->thread && now.at->end == episode->frames.at->end)
        ls_describe_handling(pursuit, 0, loss);
    episode->is_owned = false;
    ls_trail_seek(pursuit, writer, true);
}

void ls_await_take_trap(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    struct ls_episode *episode = &pursuit->episode;
    bool is_own = thread == episode->thread;
    if (is_own && episode->return_slot &&
        ls_thread_has_hit(thread, ls_await_watch(pursuit).address))
        take_return_watch(pursuit, thread);
    else if (episode->locals.outermost && ls_thread_has_hit(thread, episode->locals.outermost))
        take_local_write(pursuit, thread);
    else if (is_own &&
             (episode->leap_steps || ls_thread_has_hit(thread, ls_jump_guard(&thread->cpu))))
        take_leap(pursuit, thread);
}

/* Once searches can no longer be spared, checkpoints grow ever rarer, but each has one. */
void ls_await_checkpoint(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    struct ls_episode *episode = &pursuit->episode;
    uint64_t searches = pursuit->spent.searches;
    if (ls_trail_seek(pursuit, thread, episode->checkpoint_gap < LS_RARE_CHECKPOINTS))
        return;
    if (searches == pursuit->spent.searches || episode->checkpoint_gap >= LS_RARE_CHECKPOINTS)
        episode->checkpoint_gap *= episode->checkpoint_gap < LS_RARE_CHECKPOINTS ? 2 : 16;
    struct ls_live_frames now;
    ls_frames_read(&now, &pursuit->process->remote, episode->thread);
    if (!episode->leap_steps && has_gone(pursuit, &now) && thread == episode->thread)
        take_jump(pursuit, &now);
}

void ls_await_give_up(struct ls_pursuit *pursuit, bool thread_has_ended)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_live_frames now;
    if (pursuit->state != LS_TRAIL_AWAITING || !episode->is_owned)
        return;
    if (!thread_has_ended)
        ls_frames_read(&now, &pursuit->process->remote, episode->thread);
    if (thread_has_ended || has_gone(pursuit, &now))
        blame_jump(episode);
    if (episode->has_jumped)
        pursuit->finding->sighting.local = episode->blame;
}
