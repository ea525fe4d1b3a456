/* The ways in which the holder that is being watched can let go. */
#include "command/explain/follow/linux/pursuit.h"

enum {
    MOST_SLOT_WRITES = 100000,
    SYSTEM_CALL_STOPS = 500,
    SUSPECT_SYSTEM_CALL_STOPS = 200000,
    FARTHEST_SLOT_IN_HOLDER = 1 << 16,
};

static const struct ls_range nothing;

static struct ls_loss *note_loss(struct ls_pursuit *pursuit, enum ls_event_kind kind,
                                 struct ls_slot slot)
{
    struct ls_loss *loss = &pursuit->finding->sighting.stored;
    ls_trail_forget_losses(pursuit);
    *loss = (struct ls_loss){
        .is_known = true, .kind = kind, .holder = {.kind = slot.kind, .spot = slot.spot}};
    if (slot.kind == LS_HELD_IN_BLOCK)
        ls_read_site(pursuit->process, slot.site, &loss->holder.allocation);
    pursuit->slot.address = slot.address;
    return loss;
}

/* The pointer may live on in the thread's locals, or be on its way through memmove or realloc. */
static void follow_loser(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                         const struct ls_live_frames *frames, bool in_hook)
{
    uint32_t loser = ls_max(in_hook, ls_frames_opaque(&pursuit->process->remote, frames));
    pursuit->loser_thread = thread->id;
    pursuit->loser_end = loser < frames->depth ? frames->at[loser].end : UINTPTR_MAX;
    ls_episode_begin(pursuit, thread, frames, in_hook, false);
}

static struct ls_slot slot_in_holder(struct ls_pursuit *pursuit, const struct ls_desk_call *call)
{
    uintptr_t at = call->block.start;
    uintptr_t end = ls_min(call->block.end, at + FARTHEST_SLOT_IN_HOLDER);
    if (ls_range_has(call->block, pursuit->slot.address) && pursuit->state == LS_TRAIL_HELD)
        at = pursuit->slot.address;
    else
        while (at < end && !ls_holds(pursuit, ls_remote_word(&pursuit->process->remote, at)))
            at += LS_WORD;
    uint64_t offset = at == end ? LS_UNKNOWN_OFFSET : at - call->block.start;
    return (struct ls_slot){at, LS_HELD_IN_BLOCK, {.offset = offset}, call->site, 0};
}

void ls_holder_freed(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                     const struct ls_desk_call *call)
{
    struct ls_slot slot = slot_in_holder(pursuit, call);
    if (ls_trail_seek_outside(pursuit, thread, call->block))
        return;
    struct ls_live_frames frames;
    struct ls_loss *loss = note_loss(pursuit, LS_STORY_HOLDER_FREED, slot);
    ls_read_hook_frames(pursuit, thread, call, &frames);
    ls_frames_keep(&loss->stack, &pursuit->process->remote, &frames, 1);
    loss->stack.hook =
        ls_arena_text(pursuit->process->follow->arena, call->hook, strlen(call->hook));
    if (pursuit->state != LS_TRAIL_BLIND)
        follow_loser(pursuit, thread, &frames, true);
}

static bool slot_holds(const struct ls_pursuit *pursuit)
{
    return ls_holds(pursuit, ls_remote_word(&pursuit->process->remote, pursuit->slot.address));
}

/* The next run will watch system calls for longer. */
static void give_up_as_vanished(struct ls_pursuit *pursuit)
{
    pursuit->finding->vanished = true;
    ls_trail_give_up(pursuit, "its last pointer vanished without a write by the program");
}

/* Whether the module has been unloaded unseen, and the write is to what has come in its place. */
static bool variable_is_gone(struct ls_pursuit *pursuit, const struct ls_live_frames *writer)
{
    struct ls_remote *remote = &pursuit->process->remote;
    const struct ls_remote_module *code = ls_remote_module_at(remote, writer->at->code);
    return (code && code->code.loader.end) ||
           ls_remote_spot(remote, pursuit->slot.address).module != pursuit->slot.spot.module;
}

/* The allocator writes to a block only when it frees that, of which the runtime tells. */
void ls_holder_written(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    struct ls_remote *remote = &pursuit->process->remote;
    if (++pursuit->spent.slot_writes > ls_allowance(pursuit, MOST_SLOT_WRITES))
        ls_trail_give_up(pursuit, "its holder was written too often to be followed");
    if (pursuit->state != LS_TRAIL_HELD || slot_holds(pursuit))
        return;
    struct ls_live_frames frames;
    ls_frames_read_at_hit(&frames, remote, thread);
    struct ls_slot slot = pursuit->slot;
    if ((slot.kind == LS_HELD_IN_BLOCK && ls_frames_in_runtime(remote, &frames)) ||
        ls_trail_seek_outside(pursuit, thread, nothing))
        return;
    if (slot.kind == LS_HELD_IN_VARIABLE && variable_is_gone(pursuit, &frames)) {
        give_up_as_vanished(pursuit);
        return;
    }
    ls_frames_keep(&note_loss(pursuit, LS_STORY_OVERWRITTEN, slot)->stack, remote, &frames, 0);
    ls_frames_read(&frames, remote, thread);
    follow_loser(pursuit, thread, &frames, false);
}

/* No watchpoint sees the kernel write or unmap. */
void ls_holder_after_system_call(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    struct ls_remote *remote = &pursuit->process->remote;
    struct ls_slot slot = pursuit->slot;
    pursuit->spent.system_calls++;
    if (slot_holds(pursuit))
        return;
    ls_tracee_stop(remote->tracee);
    LS_FOR_EACH (other, &remote->tracee->threads)
        if (ls_thread_has_hit(*other, slot.address))
            return;
    struct ls_live_frames frames;
    ls_frames_read(&frames, remote, thread);
    if ((slot.kind == LS_HELD_IN_BLOCK && ls_frames_in_runtime(remote, &frames)) ||
        ls_trail_seek_outside(pursuit, thread, nothing))
        return;
    bool is_mapped = ls_remote_mapping(remote, slot.address);
    struct ls_loss *loss =
        note_loss(pursuit, is_mapped ? LS_STORY_OVERWRITTEN : LS_STORY_HOLDER_FREED, slot);
    ls_frames_keep(&loss->stack, remote, &frames, 0);
    follow_loser(pursuit, thread, &frames, false);
}

bool ls_holder_wants_system_calls(const struct ls_pursuit *pursuit)
{
    bool may_be_unmapped = pursuit->slot.kind == LS_HELD_IN_MAPPING;
    uint64_t most = pursuit->quest->suspects_kernel ? SUSPECT_SYSTEM_CALL_STOPS
                    : may_be_unmapped               ? SYSTEM_CALL_STOPS * 10
                                                    : SYSTEM_CALL_STOPS;
    return pursuit->state == LS_TRAIL_HELD && pursuit->spent.system_calls < most;
}

void ls_holder_ends_with_thread(struct ls_pursuit *pursuit, struct ls_traced_thread *thread)
{
    struct ls_slot slot = pursuit->slot;
    struct ls_loss *loss = note_loss(pursuit, LS_STORY_OUT_OF_SCOPE, slot);
    loss->stack.spots[0] = slot.spot;
    loss->stack.depth = slot.kind == LS_HELD_AS_THREAD_ARGUMENT;
    loss->remark = "that was when its thread ended";
    pursuit->loser_end = 0;
    pursuit->episode.thread = thread;
    ls_trail_conclude(pursuit);
}

void ls_holder_outlives_run(struct ls_pursuit *pursuit)
{
    if (slot_holds(pursuit))
        ls_trail_give_up(pursuit, "its last pointer lay in memory that the check does not reach");
    else
        give_up_as_vanished(pursuit);
}
