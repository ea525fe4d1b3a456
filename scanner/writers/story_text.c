#include "scanner/writers/story_text.h"

#include <inttypes.h>

#include "scanner/writers/stack_text.h"

#define KIND_NAME(constant, key) key,

const char *ls_event_kind_name(enum ls_event_kind kind)
{
    static const char *const names[] = {LS_EVENT_KINDS(KIND_NAME)};
    return names[kind];
}

static const char *count_title(const struct ls_event *event, const char *where,
                               struct ls_arena *arena)
{
    const char *verb = event->kind == LS_STORY_COUNT_RAISED ? "raised" : "lowered";
    if (event->count == 1 && event->unmatched)
        return ls_arena_format(arena, "a reference count%s was %s, unmatched,", where, verb);
    return ls_arena_format(arena,
                           "a reference count%s was %s %" PRId64 " time(s), %" PRId64 " unmatched,",
                           where, verb, event->count, event->unmatched);
}

const char *ls_event_title(const struct ls_event *event, struct ls_arena *arena)
{
    const char *where = *event->holder ? ls_arena_format(arena, ", %s,", event->holder) : "";
    switch (event->kind) {
    case LS_STORY_OVERWRITTEN:
        return ls_arena_format(arena, "its last pointer%s was overwritten", where);
    case LS_STORY_HOLDER_FREED:
        return ls_arena_format(arena, "its last pointer%s was lost when that was freed", where);
    case LS_STORY_OUT_OF_SCOPE:
        return ls_arena_format(arena, "its last pointer%s went out of scope", where);
    case LS_STORY_LAST_USED:
        return "it was last used";
    case LS_STORY_COUNT_RAISED:
    case LS_STORY_COUNT_LOWERED:
        return count_title(event, where, arena);
    default:
        return ls_arena_format(arena, "unexplained: %s", event->reason);
    }
}

static void write_line(struct ls_output *out, const char *text, const char *end)
{
    ls_write_text(out, "  ");
    ls_write_harmless(out, text);
    ls_write_text(out, end);
}

void ls_write_story(struct ls_output *out, const struct ls_report *report,
                    const struct ls_stack *leak, const struct ls_text_style *style,
                    struct ls_arena *arena)
{
    int64_t cancelled = 0;
    for (uint32_t at = 0; at < leak->event_count; at++) {
        const struct ls_event *event = &leak->events[at];
        if (ls_event_is_cancelled(event)) {
            cancelled += event->count;
            continue;
        }
        struct ls_stack stack = ls_event_stack(event), holder = ls_event_holder_stack(event);
        write_line(out, ls_event_title(event, arena), stack.depth ? " in:\n" : "\n");
        if (stack.depth)
            ls_write_stack(out, report, &stack, style);
        if (*event->reason && event->kind != LS_STORY_UNEXPLAINED)
            write_line(out, event->reason, "\n");
        if (holder.depth) {
            write_line(out, "that block was allocated from:", "\n");
            ls_write_stack(out, report, &holder, style);
        }
    }
    if (cancelled)
        ls_print(out, "  %" PRId64 " other changes of the count pair up, and are not shown\n",
                 cancelled);
}
