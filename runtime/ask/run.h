/* This process's part in `leakscan run` or `leakscan suite`: see scanner/protocol/mailbox.h. */
#ifndef LS_RUNTIME_ASK_RUN_H
#define LS_RUNTIME_ASK_RUN_H

#include "scanner/model/model.h"
#include "scanner/protocol/mailbox.h"
#include "scanner/protocol/run.h"

struct ls_run {
    struct ls_mailbox *mailbox; /* NULL outside a run, or if it cannot be reached. */
    struct ls_suite_terms terms;
    enum ls_standing standing;
};

extern struct ls_run ls_run;

/* Once, when the settings are known. */
void ls_run_join(void);

/* Whether any leak that this process has by now could count. */
bool ls_run_may_count(void);

/* Hands the process's last report to the suite, and gives whether its leaks are to fail it. */
ls_error ls_run_deliver(const struct ls_report *report, struct ls_arena *arena, bool *fails);

#endif
