#include "runtime/ask/ask.h"

#include <string.h>

#include "scanner/os/helper.h"
#include "scanner/protocol/mailbox.h"
#include "scanner/protocol/wire.h"

ls_error ls_pack_question(const char *operand, const struct ls_report *question,
                          struct ls_buffer *packed)
{
    /* Not on the stack, which may be a small one of the host's. */
    struct ls_output *out = LS_NEW(packed->arena, struct ls_output, 1);
    if (!out)
        return "out of memory";
    ls_output_to_buffer(out, packed);
    if (operand)
        ls_write(out, operand, strlen(operand) + 1);
    ls_wire_write_report(out, question);
    return ls_output_flush(out) ? "out of memory" : NULL;
}

ls_error ls_ask_command(const struct ls_command *command, const char *subcommand,
                        const char *operand, const struct ls_report *question,
                        struct ls_arena *arena, struct ls_bytes *answer)
{
    /* Without LD_PRELOAD the command is not checked in turn, and libdw stays off the network. */
    static const char *const environment[] = {"DEBUGINFOD_URLS=", "LEAKSCAN_REPORT=0", NULL};
    struct ls_buffer packed = {.arena = arena}, mailed = {.arena = arena};
    ls_error error = ls_pack_question(operand, question, &packed);
    if (error)
        return error;
    struct ls_bytes input = {packed.bytes.items, packed.bytes.count};
    if (command->mailbox &&
        !ls_mailbox_send(command->mailbox, operand ? LS_MAIL_EXCUSES : LS_MAIL_NAMES, input,
                         &mailed) &&
        mailed.bytes.count) {
        *answer = (struct ls_bytes){mailed.bytes.items, mailed.bytes.count};
        return NULL;
    }

    if (!*command->path)
        return "the leakscan command was not found";
    if (!command->may_start)
        return "no process may be started";
    const char *const argv[] = {command->path, subcommand, "--", operand, NULL};
    size_t skipped = operand ? strlen(operand) + 1 : 0;
    input = (struct ls_bytes){input.data + skipped, input.size - skipped};
    return ls_helper_run(argv, environment, input, command->patience_ms, arena, answer);
}
