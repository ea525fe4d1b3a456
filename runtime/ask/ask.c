#include "runtime/ask/ask.h"

#include "scanner/os/helper.h"
#include "scanner/protocol/wire.h"

static bool pack(const struct ls_report *question, struct ls_buffer *packed)
{
    /* Not on the stack, which may be a small one of the host's. */
    struct ls_output *out = LS_NEW(packed->arena, struct ls_output, 1);
    if (!out)
        return false;
    ls_output_to_buffer(out, packed);
    ls_wire_write_report(out, question);
    return !ls_output_flush(out);
}

ls_error ls_ask_command(const struct ls_command *command, const char *subcommand,
                        const char *operand, const struct ls_report *question,
                        struct ls_arena *arena, struct ls_bytes *answer)
{
    /* Without LD_PRELOAD the command is not checked in turn, and libdw stays off the network. */
    static const char *const environment[] = {"DEBUGINFOD_URLS=", "LEAKSCAN_REPORT=0", NULL};
    if (!*command->path)
        return "the leakscan command was not found";
    if (!command->may_start)
        return "no process may be started";
    struct ls_buffer packed = {.arena = arena};
    if (!pack(question, &packed))
        return "out of memory";
    const char *const argv[] = {command->path, subcommand, "--", operand, NULL};
    struct ls_bytes input = {packed.bytes.items, packed.bytes.count};
    return ls_helper_run(argv, environment, input, command->patience_ms, arena, answer);
}
