#include "command/explain/story/telling.h"

#include <inttypes.h>

#include "command/base/must.h"
#include "command/explain/story/balance.h"
#include "command/explain/story/exits.h"
#include "command/match/identity.h"
#include "scanner/base/sort.h"

/* The order of a story. With a count, the last holder has mostly done nothing wrong. */
enum part {
    GUILTY_LOSS,
    STRAY_RAISE,
    CREATION,
    HOLDERS_RAISE,
    STRAY_LOWERING,
    INNOCENT_LOSS,
    USE,
    GAP,
    CANCELLED,
};

struct told {
    enum part part;
    uint64_t time;
    struct ls_event event;
};

struct story {
    struct ls_namer *namer;
    LS_VECTOR(struct told) told;
    /* The paths to where the last holder got its pointer, and lost it. Either may be empty. */
    struct ls_change storing, losing;
    bool holder_lowered, others_raised;
};

static struct ls_event event_at(struct ls_namer *namer, enum ls_event_kind kind,
                                const struct ls_seen_stack *seen)
{
    struct ls_stack stack = ls_namer_stack(namer, seen);
    return (struct ls_event){.kind = kind,
                             .count = 1,
                             .holder = "",
                             .reason = "",
                             .frames = stack.frames,
                             .depth = stack.depth,
                             .cut = stack.cut};
}

static void add(struct story *story, enum part part, uint64_t time, struct ls_event event)
{
    LS_MUST_PUSH(story->namer->arena, &story->told, (struct told){part, time, event});
}

static void add_loss(struct story *story, enum part part, const struct ls_loss *seen)
{
    struct ls_namer *namer = story->namer;
    struct ls_loss placed = ls_place_exit(namer, seen);
    const struct ls_loss *loss = &placed;
    struct ls_event event = event_at(namer, loss->kind, &loss->stack);
    struct ls_stack holder = ls_namer_stack(namer, &loss->holder.allocation);
    event.holder = ls_namer_holder(namer, &loss->holder);
    event.reason = loss->remark ? loss->remark : "";
    event.holder_frames = holder.frames;
    event.holder_depth = holder.depth;
    add(story, part, 0, event);
}

/* A function and a place in it by turns, so that inlined calls are calls too. */
static struct ls_change change_of(struct ls_namer *namer, const struct ls_seen_stack *stack)
{
    LS_VECTOR(uint64_t) path = {0};
    for (uint32_t depth = stack->depth; depth--;) {
        const struct ls_frame *frame = ls_namer_frame(namer, stack->spots[depth]);
        for (uint32_t at = frame->symbol_count; at--;) {
            LS_MUST_PUSH(namer->arena, &path, ls_key_text(0, frame->symbols[at].function));
            if (at)
                LS_MUST_PUSH(namer->arena, &path, frame->symbols[at].line);
        }
        LS_MUST_PUSH(namer->arena, &path, ls_key_number(frame->module, frame->offset));
    }
    return (struct ls_change){.path = path.items, .length = path.count};
}

static size_t shared_length(const struct ls_change *a, const struct ls_change *b)
{
    size_t length = 0;
    while (length < a->length && length < b->length && a->path[length] == b->path[length])
        length++;
    return length;
}

/* The unmatched change that was made in the very call in which the last holder got its pointer, or
 * lost it; or NULL. */
static const struct ls_change *holders_change(const struct story *story,
                                              const struct ls_change *changes, size_t count,
                                              bool is_raise)
{
    const struct ls_change *found = NULL, *call = is_raise ? &story->storing : &story->losing;
    size_t longest = shared_length(&story->storing, &story->losing);
    for (size_t at = 0; story->storing.length && story->losing.length && at < count; at++) {
        size_t length = shared_length(&changes[at], call);
        if (changes[at].is_raise != is_raise || changes[at].unmatched != 1 || length < longest)
            continue;
        found = length > longest ? &changes[at] : NULL;
        longest = length;
    }
    return found;
}

static void add_count(struct story *story, const struct ls_seen_count *count)
{
    struct ls_namer *namer = story->namer;
    LS_VECTOR(struct ls_change) changes = {0};
    LS_FOR_EACH (tally, &count->tallies) {
        struct ls_change change = change_of(namer, tally->stack);
        change.index = (size_t)(tally - count->tallies.items);
        for (int raises = 0; raises <= 1; raises++) {
            change.is_raise = raises;
            change.unmatched = raises ? tally->raised : tally->lowered;
            if (change.unmatched)
                LS_MUST_PUSH(namer->arena, &changes, change);
        }
    }
    ls_balance(changes.items, changes.count);
    const struct ls_change *holders_raise =
        holders_change(story, changes.items, changes.count, true);
    bool holder_lowered = holders_change(story, changes.items, changes.count, false);
    story->holder_lowered |= holder_lowered;
    const char *holder = count->member ? ls_arena_format(namer->arena, "%s in its cycle",
                                                         ls_namer_holder(namer, &count->holder))
                                       : ls_arena_format(namer->arena, "at offset %" PRIu64,
                                                         count->holder.spot.offset);
    LS_FOR_EACH (change, &changes) {
        const struct ls_count_tally *tally = &count->tallies.items[change->index];
        struct ls_event event = event_at(
            namer, change->is_raise ? LS_STORY_COUNT_RAISED : LS_STORY_COUNT_LOWERED, tally->stack);
        event.count = change->is_raise ? tally->raised : tally->lowered;
        event.unmatched = change->unmatched;
        event.holder = holder;
        enum part part = !change->is_raise    ? STRAY_LOWERING
                         : tally->is_creation ? CREATION
                                              : STRAY_RAISE;
        event.reason = part == CREATION ? "that gave the count its first value" : "";
        if (change == holders_raise && holder_lowered) {
            part = HOLDERS_RAISE;
            event.reason = "that was for its last holder, which lowered the count again";
        }
        story->others_raised |= change->unmatched && part == STRAY_RAISE && change != holders_raise;
        add(story, change->unmatched ? part : CANCELLED, tally->last_time, event);
    }
}

static int compare_told(const void *left, const void *right, const void *context)
{
    (void)context;
    const struct told *a = left, *b = right;
    if (a->part != b->part)
        return ls_order(a->part, b->part);
    int order = ls_order((uint64_t)b->event.unmatched, (uint64_t)a->event.unmatched);
    return order ? order : ls_order(b->time, a->time);
}

/* A local that outlives the last holder is mostly a leftover, unless the code went on to use it.
 * To drop a reference is such a use, but no hand-over. */
static const struct ls_loss *loss_to_blame(const struct ls_sighting *sighting)
{
    bool was_handed_over = sighting->was_handed_over && !sighting->counts.count;
    if (sighting->stored.is_known && !(was_handed_over && sighting->local.is_known))
        return &sighting->stored;
    return sighting->local.is_known ? &sighting->local : NULL;
}

void ls_tell_story(struct ls_namer *namer, uint32_t stack, const struct ls_sighting *sighting)
{
    struct story story = {.namer = namer};
    if (sighting->stored.is_known) {
        story.storing = change_of(namer, &sighting->storing);
        story.losing = change_of(namer, &sighting->stored.stack);
    }
    LS_FOR_EACH (count, &sighting->counts)
        add_count(&story, count);
    const struct ls_loss *loss = loss_to_blame(sighting);
    if (loss)
        add_loss(&story, story.holder_lowered || story.others_raised ? INNOCENT_LOSS : GUILTY_LOSS,
                 loss);
    if (sighting->last_use.depth)
        add(&story, USE, 0, event_at(namer, LS_STORY_LAST_USED, &sighting->last_use));
    if (sighting->gap)
        add(&story, GAP, 0,
            (struct ls_event){
                .kind = LS_STORY_UNEXPLAINED, .count = 1, .holder = "", .reason = sighting->gap});
    LS_SORT(&story.told, compare_told, NULL);

    struct ls_stack *record = &namer->report->stacks.items[stack];
    record->events = LS_MUST_NEW(namer->arena, struct ls_event, story.told.count);
    LS_FOR_EACH (told, &story.told)
        record->events[record->event_count++] = told->event;
}
