/* The hidden subcommands that answer the runtime's questions: see scanner/protocol/wire.h. */
#include <string.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/cli/subcommands.h"
#include "command/load/load.h"
#include "command/symbols/symbolize.h"
#include "scanner/base/file.h"
#include "scanner/base/system.h"
#include "scanner/protocol/wire.h"

enum { LARGEST_QUESTION = 1 << 30, BUSY_SIGN_EVERY_NS = 50000000 };

/* Sent from the work itself, not from a timer, so that a real hang still shows as one. */
static void show_busy(void)
{
    static uint64_t last;
    uint64_t now = ls_system_monotonic_ns();
    if (now - last < BUSY_SIGN_EVERY_NS)
        return;
    last = now;
    if (ls_write_all(STDOUT_FILENO, LS_WIRE_BUSY, strlen(LS_WIRE_BUSY)))
        _exit(LS_STATUS_USAGE); /* Nobody waits for the answer any more. */
}

/* An error is an answer too, since the runtime reads no standard error. */
static int answer(const struct ls_report *report, ls_error error, const struct ls_arena *arena)
{
    struct ls_output out;
    ls_output_to_fd(&out, STDOUT_FILENO);
    if (error || arena->failed)
        ls_wire_write_error(&out, error ? error : "the leakscan command ran out of memory");
    else
        ls_wire_write_report(&out, report);
    return ls_finish_output(&out);
}

static int name_frames(const struct ls_arguments *arguments)
{
    struct ls_arena *arena = arguments->arena;
    struct ls_bytes question;
    struct ls_report report;
    ls_error failure = ls_file_read_fd(STDIN_FILENO, LARGEST_QUESTION, arena, &question);
    ls_error error = failure ? failure : ls_wire_read(question, arena, &report);
    if (!error)
        ls_symbolize_with_progress(&report, NULL, show_busy, arena);
    return answer(&report, error, arena);
}

/* Just the leaking stacks and their frames, to spare the host's memory. */
static struct ls_report leaks_of(const struct ls_report *whole, struct ls_arena *arena)
{
    struct ls_report leaks = {.program = whole->program,
                              .directory = whole->directory,
                              .processes = whole->processes,
                              .modules = whole->modules};
    uint32_t *numbers = LS_NEW(arena, uint32_t, whole->frames.count); /* The new ones, plus 1. */
    LS_FOR_EACH (stack, &whole->stacks) {
        if (!numbers || (!stack->totals[LS_DIRECT].blocks && !stack->totals[LS_INDIRECT].blocks))
            continue;
        struct ls_stack kept = *stack;
        kept.frames = LS_NEW(arena, uint32_t, stack->depth);
        for (uint32_t depth = 0; kept.frames && depth < stack->depth; depth++) {
            uint32_t frame = stack->frames[depth];
            if (!numbers[frame] && LS_PUSH(arena, &leaks.frames, whole->frames.items[frame]))
                numbers[frame] = (uint32_t)leaks.frames.count;
            kept.frames[depth] = numbers[frame] - 1;
        }
        LS_PUSH(arena, &leaks.stacks, kept);
    }
    return leaks;
}

static int read_baseline(const struct ls_arguments *arguments)
{
    struct ls_arena *arena = arguments->arena;
    const char *path = arguments->operands.items[0];
    struct ls_report report;
    ls_error error = ls_load_snapshot(path, &report, arena);
    if (!error && report.is_difference)
        error = ls_arena_format(arena, "%s is a difference of two snapshots, not a check", path);
    if (!error)
        report = leaks_of(&report, arena);
    return answer(&report, error, arena);
}

const struct ls_subcommand ls_internal_name_subcommand = {
    .name = LS_WIRE_NAME_SUBCOMMAND,
    .operands = "",
    .summary = "Name frames for the runtime. The protocol is private.",
    .hidden = true,
    .run = name_frames,
};

const struct ls_subcommand ls_internal_baseline_subcommand = {
    .name = LS_WIRE_BASELINE_SUBCOMMAND,
    .operands = "SNAPSHOT",
    .summary = "Read a baseline for the runtime. The protocol is private.",
    .min_operands = 1,
    .max_operands = 1,
    .hidden = true,
    .run = read_baseline,
};
