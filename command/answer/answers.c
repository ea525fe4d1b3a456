#include "command/answer/answers.h"

#include <string.h>

#include "command/answer/released_wire.h"
#include "command/load/load.h"
#include "command/match/known_leaks.h"
#include "command/symbols/symbolize.h"

static ls_error or_lack_of_memory(ls_error error, const struct ls_arena *arena)
{
    return !error && arena->failed ? "the leakscan command ran out of memory" : error;
}

void ls_answer_with_names(struct ls_output *out, struct ls_bytes question, void (*progress)(void),
                          struct ls_arena *arena)
{
    const char *tag = ls_released_wire.tag;
    bool is_released = question.size > strlen(tag) && !memcmp(question.data, tag, strlen(tag) + 1);
    const struct ls_wire_dialect *dialect = is_released ? &ls_released_wire : NULL;
    struct ls_report report;
    ls_error error = ls_wire_read_dialect(question, dialect, arena, &report);
    if (!error)
        ls_symbolize_with_progress(&report, NULL, progress, arena);
    ls_wire_write_dialect(out, dialect, &report, or_lack_of_memory(error, arena));
}

static ls_error excuse(struct ls_bytes question, const struct ls_report *baseline,
                       struct ls_wire_excuses *excuses, struct ls_arena *arena)
{
    struct ls_report report;
    ls_error error = ls_wire_read(question, arena, &report);
    if (error || (error = ls_subtract_known_leaks(&report, baseline, arena, &excuses->outcome)))
        return error;
    LS_FOR_EACH (stack, &report.stacks)
        for (size_t total = 0; total < LS_TOTAL_COUNT; total++)
            LS_PUSH(arena, &excuses->totals, stack->totals[total]);
    return or_lack_of_memory(NULL, arena);
}

void ls_answer_with_excuses(struct ls_output *out, struct ls_bytes question,
                            const struct ls_report *baseline, struct ls_arena *arena)
{
    struct ls_wire_excuses excuses = {0};
    ls_error error = excuse(question, baseline, &excuses, arena);
    if (error)
        ls_wire_write_error(out, error);
    else
        ls_wire_write_excuses(out, &excuses);
}

void ls_answer_from_baseline(struct ls_output *out, struct ls_bytes question,
                             const char *baseline_path, struct ls_arena *arena)
{
    struct ls_report baseline;
    ls_error error = ls_load_baseline(baseline_path, &baseline, arena);
    /* The first release's runtime sends no report, and does the matching itself. */
    if (!question.size) {
        struct ls_report stacks = {.program = baseline.program,
                                   .processes = baseline.processes,
                                   .modules = baseline.modules,
                                   .frames = baseline.frames,
                                   .stacks = baseline.stacks};
        ls_wire_write_dialect(out, &ls_released_wire, &stacks, error);
    } else if (error) {
        ls_wire_write_error(out, error);
    } else {
        ls_answer_with_excuses(out, question, &baseline, arena);
    }
}
