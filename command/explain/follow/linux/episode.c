/* Follows a pointer that only locals hold, one instruction at a time. Steps go into the calls that
 * are given the pointer, and over the others. Holders are looked for between calls. */
#include "command/explain/follow/linux/pursuit.h"

enum {
    MOST_STEPS = 12000,
    EPISODE_STEPS = 4000,
    /* Callees stop sooner, which leaves steps for the way to the owner's return. */
    CALLEE_STEPS = 1500,
    FRAME_STEPS = 500,
    /* The last episode matters most, so the first few hundred get these whatever has been spent. */
    FEW_STEPS = 150,
    EPISODES_WITH_FEW_STEPS = 200,
    IDLE_STEPS = 200,
    STUB_STEPS = 4,
    /* An argument that points at most this far below a local may be how the callee reaches it. */
    LARGEST_ARGUMENT = 256,
};

static bool may_step(const struct ls_pursuit *pursuit)
{
    const struct ls_episode *episode = &pursuit->episode;
    if (episode->steps < FEW_STEPS && pursuit->spent.episodes < EPISODES_WITH_FEW_STEPS)
        return true;
    bool is_callee = episode->frames.depth > episode->least_depth;
    return episode->frame_steps[episode->frames.depth] < FRAME_STEPS &&
           episode->steps < (is_callee ? CALLEE_STEPS : EPISODE_STEPS) &&
           pursuit->spent.steps < MOST_STEPS;
}

void ls_episode_claim(struct ls_pursuit *pursuit)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_sighting *sighting = &pursuit->finding->sighting;
    sighting->was_handed_over |=
        episode->is_result && sighting->stored.is_known && !pursuit->loser_end;
    episode->is_owned = true;
    episode->is_result = false;
    episode->idle_steps = 0;
}

static void look(struct ls_pursuit *pursuit, bool with_red_zone)
{
    struct ls_episode *episode = &pursuit->episode;
    episode->locals = ls_look_at_locals(pursuit, episode->thread, with_red_zone);
    episode->is_unsought |= episode->locals.registers != 0;
    if (ls_locals_are_kept(episode->locals))
        ls_episode_claim(pursuit);
}

static void step_on(struct ls_pursuit *pursuit)
{
    struct ls_episode *episode = &pursuit->episode;
    episode->pc = episode->thread->cpu.registers.pc;
    episode->sp = ls_thread_sp(episode->thread);
    episode->was_abandoned = false;
    pursuit->state = LS_TRAIL_STEPPING;
}

static void follow_frame(struct ls_pursuit *pursuit)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_locals locals = episode->locals;
    bool is_concerned = locals.registers || episode->must_search ||
                        (locals.innermost && locals.innermost < episode->frames.at->end);
    if (ls_remote_is_opaque(&pursuit->process->remote, episode->frames.at->code))
        ls_await(pursuit, LS_AWAIT_CALLEE);
    else if (is_concerned && episode->frames.at->end && may_step(pursuit))
        step_on(pursuit);
    else
        ls_await(pursuit, LS_AWAIT_ABANDONED);
}

void ls_episode_begin(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                      const struct ls_live_frames *frames, bool in_hook, bool is_owned)
{
    struct ls_episode *episode = &pursuit->episode;
    pursuit->spent.episodes++;
    episode->thread = thread;
    episode->frames = *frames;
    episode->is_owned = is_owned;
    episode->is_result = episode->is_given = false;
    episode->least_depth = frames->depth;
    memset(episode->handlings, 0, sizeof episode->handlings);
    ls_note_handling(episode, frames);
    episode->is_unsought = true;
    episode->must_search = !is_owned;
    episode->steps = episode->idle_steps = episode->jump.depth = 0;
    episode->checkpoint_gap = 1;
    memset(episode->frame_steps, 0, sizeof episode->frame_steps);
    episode->is_clean = ls_wipe_dead_stack(pursuit, frames, ls_thread_sp(thread) - LS_RED_ZONE);
    if (in_hook) {
        episode->locals = (struct ls_locals){0};
        ls_await(pursuit, LS_AWAIT_CALLEE);
        return;
    }
    episode->locals = ls_look_at_locals(pursuit, thread, true);
    follow_frame(pursuit);
}

/* Between calls, no vector register has anything that counts. Gives true if the episode is over. */
static bool ends_here(struct ls_pursuit *pursuit, uint64_t live_registers)
{
    struct ls_episode *episode = &pursuit->episode;
    if (!ls_locals_are_kept(episode->locals) &&
        (!(episode->locals.registers & live_registers) || episode->idle_steps > IDLE_STEPS)) {
        ls_trail_conclude(pursuit);
        return true;
    }
    return episode->is_unsought && ls_trail_seek(pursuit, episode->thread, !episode->must_search);
}

static void note_local_loss(struct ls_pursuit *pursuit, const struct ls_loss *loss)
{
    pursuit->finding->sighting.local = *loss;
    pursuit->episode.is_owned = false;
}

/* The caller answers for what it is given, even if it never takes that out of the register. */
static void take_result(struct ls_pursuit *pursuit, uintptr_t giver)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    struct ls_sighting *sighting = &pursuit->finding->sighting;
    bool is_from_library = ls_remote_is_opaque(remote, giver);
    episode->is_given = !ls_remote_is_opaque(remote, episode->frames.at->code) &&
                        (is_from_library || ls_returns_pointer(pursuit, giver));
    if (!episode->is_given || is_from_library)
        return;
    sighting->was_handed_over |= sighting->stored.is_known && !pursuit->loser_end;
    sighting->local = (struct ls_loss){.is_known = true, .kind = LS_STORY_OUT_OF_SCOPE};
    struct ls_live_frames at_call = episode->frames;
    at_call.at->code--;
    ls_frames_keep(&sighting->local.stack, remote, &at_call, 0);
    ls_note_handling(episode, &at_call);
}

void ls_episode_returned(struct ls_pursuit *pursuit, const struct ls_loss *loss)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    uintptr_t sp = ls_thread_sp(episode->thread);
    uintptr_t left = episode->frames.at->code;
    bool had_it = episode->is_owned || episode->is_given;
    ls_frames_read(&episode->frames, remote, episode->thread);
    episode->least_depth = (uint32_t)ls_min(episode->least_depth, episode->frames.depth);
    episode->is_given = false;
    episode->is_clean = ls_wipe_dead_stack(pursuit, &episode->frames, sp);
    ls_review_stale_locals(pursuit, episode->thread, &episode->frames);
    if (episode->thread->id == pursuit->loser_thread && sp >= pursuit->loser_end)
        pursuit->loser_end = 0;
    look(pursuit, false);
    if (!ls_locals_are_kept(episode->locals) && had_it)
        note_local_loss(pursuit, loss);
    episode->is_result =
        !episode->is_owned && (episode->locals.registers & ls_result_register) != 0;
    if (episode->is_result && (had_it || !ls_remote_is_opaque(remote, left)))
        take_result(pursuit, left);
    /* A compiler that knows the callee may keep a value in any register across the call. */
    if (!ends_here(pursuit, ls_remote_is_opaque(remote, episode->frames.at->code)
                                ? ls_result_register
                                : UINT64_MAX))
        follow_frame(pursuit);
}

/* The frame as it was at its last step, and the steps that led there. */
static void describe_frame(struct ls_pursuit *pursuit, enum ls_event_kind kind,
                           struct ls_loss *loss)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    uintptr_t end = episode->frames.at->end;
    uintptr_t latest_first[LS_SEEN_STEPS];
    size_t count = 0;
    for (uint32_t age = 1; age <= ls_min(episode->steps, LS_STEP_RING); age++) {
        __auto_type step = &episode->ring[(episode->steps - age) % LS_STEP_RING];
        if (step->frame_end > end || count == LS_SEEN_STEPS)
            break;
        if (step->frame_end == end)
            latest_first[count++] = step->pc;
    }
    *loss = (struct ls_loss){.is_known = true, .kind = kind};
    while (count)
        loss->steps[loss->step_count++] = ls_remote_spot(remote, latest_first[--count]);
    ls_frames_keep(&loss->stack, remote, &episode->frames, 0);
    loss->stack.spots[0] = ls_remote_spot(remote, episode->pc);
    loss->holder.kind = kind == LS_STORY_OVERWRITTEN ? LS_HELD_IN_LOCAL : LS_HELD_UNKNOWN;
    ls_describe_handling(pursuit, 0, loss);
}

static bool is_given_pointer(const struct ls_episode *episode)
{
    struct ls_locals locals = episode->locals;
    for (size_t at = 0; locals.innermost && at < LS_REGISTER_COUNT; at++) {
        uintptr_t value = episode->thread->cpu.registers.value[at];
        if ((ls_argument_registers >> at & 1) && (locals.innermost - value < LARGEST_ARGUMENT ||
                                                  locals.outermost - value < LARGEST_ARGUMENT))
            return true;
    }
    return (locals.registers & ~LS_CALLEE_SAVED) != 0;
}

static void enter_callee(struct ls_pursuit *pursuit)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    ls_frames_read(&episode->frames, remote, episode->thread);
    episode->frame_steps[episode->frames.depth] = 0;
    episode->handlings[episode->frames.depth] =
        (struct ls_handling){episode->frames.at->end, episode->frames.at->function,
                             episode->frames.at->code, episode->frames.at->code};
    episode->is_given = episode->is_result = false;
    bool is_opaque = ls_remote_is_opaque(remote, episode->frames.at->code);
    look(pursuit, false);
    if (!ls_locals_are_kept(episode->locals) && !episode->locals.registers && episode->is_owned) {
        struct ls_loss loss = {.is_known = true, .kind = LS_STORY_OUT_OF_SCOPE};
        ls_frames_keep(&loss.stack, remote, &episode->frames, 1);
        note_local_loss(pursuit, &loss);
    }
    if (ends_here(pursuit, is_opaque ? ls_argument_registers : UINT64_MAX))
        return;
    if (!is_opaque && is_given_pointer(episode) && episode->frames.at->end && may_step(pursuit))
        step_on(pursuit);
    else
        ls_await(pursuit, LS_AWAIT_CALLEE);
}

/* By a stub of the procedure linkage table, or as the last act of a function. */
static void jump_into_library(struct ls_pursuit *pursuit)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    bool is_stub = episode->frame_steps[episode->frames.depth] <= STUB_STEPS;
    for (uint32_t age = 1; age <= ls_min(episode->steps, 2UL * STUB_STEPS) && !is_stub; age++) {
        uintptr_t pc = episode->ring[(episode->steps - age) % LS_STEP_RING].pc;
        if (ls_function_around(remote, pc) == episode->frames.at->function) {
            episode->frames.at->code = pc;
            break;
        }
    }
    if (is_stub)
        *episode->frames.at = (struct ls_live_frame){.code = episode->thread->cpu.registers.pc,
                                                     .sp = episode->frames.at->sp,
                                                     .end = episode->frames.at->end};
    ls_await(pursuit, is_stub ? LS_AWAIT_CALLEE : LS_AWAIT_ABANDONED);
    episode->was_abandoned = false;
}

/* What an epilogue drops is left to the return, which shows the way that was taken. */
static void note_changes(struct ls_pursuit *pursuit)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_locals before = episode->locals;
    /* A prologue may push any register, just to align the stack. */
    if (!episode->is_owned && ls_thread_sp(episode->thread) == episode->sp - LS_WORD)
        ls_note_stale_push(pursuit, episode->thread);
    look(pursuit, episode->is_clean);
    /* A pop only puts back what a caller had. */
    if ((episode->locals.registers & ~before.registers) &&
        ls_thread_sp(episode->thread) <= episode->sp) {
        ls_episode_claim(pursuit);
        ls_note_handling(episode, &episode->frames);
    }
    if (!ls_locals_are_kept(before) || ls_locals_are_kept(episode->locals) ||
        ls_thread_sp(episode->thread) > episode->sp || !episode->is_owned)
        return;
    struct ls_loss loss;
    describe_frame(pursuit, before.innermost ? LS_STORY_OVERWRITTEN : LS_STORY_OUT_OF_SCOPE, &loss);
    note_local_loss(pursuit, &loss);
}

void ls_episode_step(struct ls_pursuit *pursuit)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    struct ls_live_frame *frame = episode->frames.at;
    uintptr_t pc = episode->thread->cpu.registers.pc, sp = ls_thread_sp(episode->thread);
    episode->ring[episode->steps % LS_STEP_RING].pc = episode->pc;
    episode->ring[episode->steps++ % LS_STEP_RING].frame_end = frame->end;
    episode->frame_steps[episode->frames.depth]++;
    episode->idle_steps += !episode->is_owned;
    pursuit->spent.steps++;

    if (sp >= frame->end) {
        struct ls_loss loss;
        describe_frame(pursuit, LS_STORY_OUT_OF_SCOPE, &loss);
        loss.has_returned = true;
        ls_episode_returned(pursuit, &loss);
    } else if (sp == episode->sp - LS_WORD && pc - episode->pc > LS_LONGEST_CALL &&
               ls_remote_word(remote, sp) - episode->pc <= LS_LONGEST_CALL) {
        enter_callee(pursuit);
    } else if (ls_remote_is_opaque(remote, pc)) {
        jump_into_library(pursuit);
    } else {
        note_changes(pursuit);
        frame->code = pc;
        frame->sp = sp;
        if (may_step(pursuit))
            step_on(pursuit);
        else
            ls_await(pursuit, LS_AWAIT_ABANDONED);
    }
}
