/* The hidden subcommands that answer the runtime's questions: see scanner/protocol/wire.h. */
#include <string.h>
#include <unistd.h>

#include "command/answer/answers.h"
#include "command/answer/namer.h"
#include "command/base/console.h"
#include "command/cli/subcommands.h"
#include "scanner/base/file.h"
#include "scanner/base/system.h"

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

/* Only a question about a baseline has an operand. */
static int run(const struct ls_arguments *arguments)
{
    struct ls_arena *arena = arguments->arena;
    struct ls_output out;
    struct ls_bytes question;
    ls_output_to_fd(&out, STDOUT_FILENO);
    ls_error error = ls_file_read_fd(STDIN_FILENO, LARGEST_QUESTION, arena, &question);
    if (error)
        ls_wire_write_error(&out, error);
    else if (arguments->operands.count)
        ls_answer_from_baseline(&out, question, arguments->operands.items[0], arena);
    else
        ls_answer_with_names(&out, question, show_busy, arena);
    return ls_finish_output(&out);
}

const struct ls_subcommand ls_internal_name_subcommand = {
    .name = LS_WIRE_NAME_SUBCOMMAND,
    .operands = "",
    .summary = "Name frames for the runtime. The protocol is private.",
    .hidden = true,
    .run = run,
};

const struct ls_subcommand ls_internal_baseline_subcommand = {
    .name = LS_WIRE_BASELINE_SUBCOMMAND,
    .operands = "SNAPSHOT",
    .summary = "Match a baseline for the runtime. The protocol is private.",
    .min_operands = 1,
    .max_operands = 1,
    .hidden = true,
    .run = run,
};

static int run_namer(const struct ls_arguments *arguments)
{
    (void)arguments;
    ls_namer_serve();
    return 0;
}

const struct ls_subcommand ls_internal_namer_subcommand = {
    .name = LS_NAMER_SUBCOMMAND,
    .operands = "",
    .summary = "Name frames for a whole run. The protocol is private.",
    .hidden = true,
    .run = run_namer,
};
