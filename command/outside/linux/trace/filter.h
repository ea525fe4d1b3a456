/* Reads a thread's seccomp filters, and works out what they would do with a call. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_TRACE_FILTER_H
#define LS_COMMAND_OUTSIDE_LINUX_TRACE_FILTER_H

#include <linux/filter.h>

#include "command/outside/linux/trace/captive.h"

/* How much of an error from the filter can be borne. */
enum ls_leeway { LS_MUST_PASS, LS_SOME_USES_MAY_FAIL, LS_MAY_FAIL };

struct ls_planned_call {
    const char *name;
    int number;
    enum ls_leeway leeway;
    unsigned known; /* How many of the arguments are known. The rest may be anything. */
    uint64_t arguments[3];
};

#define LS_PLANNED(call, ...)                            \
    {                                                    \
        .name = #call, .number = SYS_##call, __VA_ARGS__ \
    }

enum ls_filter_outcome { LS_MAY_ALLOW = 1, LS_MAY_REFUSE = 2, LS_MAY_HARM = 4 };

/* A bit for each outcome that some value of what is unknown leads to. */
unsigned ls_filter_outcomes(const struct sock_filter *program, size_t length,
                            const struct ls_planned_call *call);

/* Why the stopped thread must not make those calls, or NULL. */
ls_error ls_filter_objection(const struct ls_captive *captive, pid_t id,
                             const struct ls_planned_call *calls, size_t count);

#endif
