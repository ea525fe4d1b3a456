/* A running process that `leakscan check` or `leakscan watch` asks for a report. */
#ifndef LS_COMMAND_LIVE_TARGET_H
#define LS_COMMAND_LIVE_TARGET_H

#include <sys/types.h>

#include "command/base/arguments.h"
#include "scanner/model/model.h"
#include "scanner/protocol/live.h"

#define LS_TIMEOUT_FLAG                                                                      \
    {                                                                                        \
        "timeout", "SECONDS", "Give up on an answer after this long. The default is 300.", 0 \
    }

struct ls_target {
    pid_t pid;
    double timeout;
    bool has_ended;
};

ls_error ls_parse_process_id(const char *text, pid_t *process, struct ls_arena *arena);

/* Reads the operand and --timeout. */
ls_error ls_target_choose(struct ls_target *target, const struct ls_arguments *arguments);

/* Has the process make a check. */
ls_error ls_target_ask(struct ls_target *target, enum ls_live_kind question,
                       struct ls_report *report, struct ls_arena *arena);

/* Has it record a stack for about one allocation in `bytes`. */
ls_error ls_target_set_rate(struct ls_target *target, uint32_t bytes, struct ls_arena *arena);

/* 0, 23 or 24. */
int ls_status_of(const struct ls_report *report);
void ls_explain_live_status(struct ls_output *out);

#endif
