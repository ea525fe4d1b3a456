#include "command/explain/story/exits.h"

#include <inttypes.h>
#include <string.h>

enum { LINES_SHOWN = 5, FEWEST_LINES_SHOWN = 3 };

/* Level 0 is the function that has the frame, and each further one is inlined into the last. */
static const struct ls_symbol *at_level(struct ls_namer *namer, struct ls_spot spot, uint32_t level)
{
    const struct ls_frame *frame = spot.module ? ls_namer_frame(namer, spot) : NULL;
    return frame && level < frame->symbol_count ? &frame->symbols[frame->symbol_count - 1 - level]
                                                : NULL;
}

/* The level of the innermost call that both lie in. */
static uint32_t common_level(struct ls_namer *namer, struct ls_spot a, struct ls_spot b)
{
    for (uint32_t level = 0;; level++) {
        const struct ls_symbol *in_a = at_level(namer, a, level + 1);
        const struct ls_symbol *in_b = at_level(namer, b, level + 1);
        if (!in_a || !in_b || strcmp(in_a->function, in_b->function) != 0 ||
            at_level(namer, a, level)->line != at_level(namer, b, level)->line)
            return level;
    }
}

/* The owner is the innermost function within which all handling of the pointer took place. The C++
 * library's own are never at fault. */
static uint32_t owner_level(struct ls_namer *namer, const struct ls_loss *loss)
{
    uint32_t level = common_level(namer, loss->first_handled, loss->last_handled);
    while (level && ls_belongs_to_system(at_level(namer, loss->last_handled, level)->file))
        level--;
    return level;
}

static bool is_among(const uint32_t lines[], uint32_t count, uint32_t line)
{
    for (uint32_t at = 0; at < count; at++)
        if (lines[at] == line)
            return true;
    return false;
}

/* Compilers give an epilogue to the function's first line or to its closing brace, which all
 * returns share. The line before that is the return that was taken. */
static void go_back_over_steps(struct ls_namer *namer, struct ls_loss *loss, uint32_t level)
{
    const struct ls_symbol *head = level ? NULL : at_level(namer, loss->function, 0);
    uint32_t lines[LINES_SHOWN], count = 0, brace = 0;
    for (uint32_t at = loss->step_count; at-- && count < LINES_SHOWN;) {
        struct ls_spot step = loss->steps[at];
        const struct ls_symbol *place = at_level(namer, step, level);
        uint32_t line = place ? place->line : 0;
        if (!line || common_level(namer, step, loss->last_handled) < level)
            continue;
        if (!level && !brace)
            brace = line;
        if (line == brace || (head && line <= head->line) || is_among(lines, count, line))
            continue;
        if (!count)
            loss->stack.spots[0] = step;
        lines[count++] = line;
    }
    const char *way = "the last lines that it ran were";
    for (uint32_t at = count; at--;)
        way = ls_arena_format(namer->arena, "%s %" PRIu32 "%s", way, lines[at], at ? "," : "");
    if (count)
        loss->remark = count >= FEWEST_LINES_SHOWN ? way : NULL;
}

struct ls_loss ls_place_exit(struct ls_namer *namer, const struct ls_loss *seen)
{
    struct ls_loss loss = *seen;
    uint32_t level = owner_level(namer, &loss);
    bool has_left_owner = level && loss.stack.depth &&
                          common_level(namer, *loss.stack.spots, loss.last_handled) < level;
    if (has_left_owner) {
        loss.kind = LS_STORY_OUT_OF_SCOPE;
        loss.holder.kind = LS_HELD_UNKNOWN;
        loss.stack.spots[0] = loss.last_handled;
        loss.remark = "that is where it was last handled, in a function that was inlined";
    }
    if (has_left_owner || loss.has_returned)
        go_back_over_steps(namer, &loss, has_left_owner ? level : 0);
    return loss;
}
