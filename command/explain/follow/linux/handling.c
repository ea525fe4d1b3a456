/* Notes where in each frame the pointer was first and last handled. In optimised code a copy lies
 * about until the frame ends, long after the inlined function that owned it. */
#include "command/base/must.h"
#include "command/explain/follow/linux/pursuit.h"
#include "command/symbols/debug_info.h"

/* By depth from the outermost frame, which stays the same while a frame lives. */
static struct ls_handling *handling_of(struct ls_episode *episode,
                                       const struct ls_live_frames *frames, uint32_t at)
{
    return &episode->handlings[frames->depth - at];
}

void ls_note_handling(struct ls_episode *episode, const struct ls_live_frames *frames)
{
    for (uint32_t at = 0; at < frames->depth; at++) {
        const struct ls_live_frame *frame = &frames->at[at];
        struct ls_handling *handling = handling_of(episode, frames, at);
        if (handling->frame_end != frame->end || handling->function != frame->function)
            *handling = (struct ls_handling){frame->end, frame->function, frame->code, 0};
        handling->last = frame->code;
    }
}

void ls_describe_handling(struct ls_pursuit *pursuit, uint32_t at, struct ls_loss *loss)
{
    struct ls_episode *episode = &pursuit->episode;
    struct ls_remote *remote = &pursuit->process->remote;
    if (at >= episode->frames.depth)
        return;
    const struct ls_live_frame *frame = &episode->frames.at[at];
    const struct ls_handling *handling = handling_of(episode, &episode->frames, at);
    loss->function = ls_remote_spot(remote, frame->function);
    if (handling->frame_end == frame->end && handling->function == frame->function) {
        loss->first_handled = ls_remote_spot(remote, handling->first);
        loss->last_handled = ls_remote_spot(remote, handling->last);
    }
}

bool ls_returns_pointer(struct ls_pursuit *pursuit, uintptr_t function)
{
    static const struct ls_report no_report = {.program = "", .directory = ""};
    struct ls_followed *process = pursuit->process;
    struct ls_arena *arena = process->follow->arena;
    struct ls_spot spot = ls_remote_spot(&process->remote, function);
    if (!spot.module)
        return false;
    uint32_t index = ls_must_intern(&process->debug_info_index, arena, (uintptr_t)spot.module,
                                    process->debug_infos.count);
    if (index == process->debug_infos.count) {
        struct ls_debug_search search = ls_debug_search_for(&no_report, NULL, arena);
        LS_MUST_PUSH(arena, &process->debug_infos, ls_debug_info_open(spot.module, &search));
    }
    struct ls_debug_info *info = process->debug_infos.items[index];
    return info && ls_debug_info_returns_pointer(info, spot.offset);
}

void ls_close_debug_infos(struct ls_followed *process)
{
    LS_FOR_EACH (info, &process->debug_infos)
        if (*info)
            ls_debug_info_close(*info);
}
