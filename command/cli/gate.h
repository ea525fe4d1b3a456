/* What `leakscan suite` and `leakscan explain` share: all processes of a run give one report. */
#ifndef LS_COMMAND_CLI_GATE_H
#define LS_COMMAND_CLI_GATE_H

#include "command/cli/launching.h"
#include "command/cli/show.h"
#include "command/suite/suite.h"
#include "scanner/model/baseline.h"

// clang-format off
#define LS_CHOICE_FLAGS \
    {"only", "PATTERN", "Check just these programs, even the system's. Repeatable.", 0}, \
    {"skip", "PATTERN", "Leave these programs alone. Repeatable.", 0}
// clang-format on

struct ls_gate {
    struct ls_show show;
    struct ls_suite suite;
    struct ls_launch launch;
    struct ls_launch_outcome outcome;
    const char *save, *output;
    struct ls_report *baseline;
    struct ls_baseline_outcome excused;
    int leak_status;
    bool suggests_explain;
};

/* Reads those flags, `save`, and those of command/cli/launching.h and command/cli/show.h. */
ls_error ls_gate_prepare(struct ls_gate *gate, const struct ls_arguments *arguments);

/* Whether remarks may go to standard error, which a document there must have to itself. */
bool ls_gate_may_talk(const struct ls_gate *gate);

/* Takes the known leaks out of `report`, if there is a baseline. */
ls_error ls_gate_apply_baseline(struct ls_gate *gate, struct ls_report *report);

/* Saves and shows the suite's report, and gives the status that its checks call for. */
int ls_gate_present(struct ls_gate *gate);

void ls_gate_more_help(struct ls_output *out);

#endif
