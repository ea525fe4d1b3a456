#include "runtime/ask/run.h"

#include <string.h>

#include "runtime/ask/ask.h"
#include "runtime/options/settings.h"
#include "runtime/stacks/modules.h"

struct ls_run ls_run;

static enum ls_standing find_standing(const char *program)
{
    if (!ls_run.mailbox)
        return LS_COUNTS_NOT;
    if (!ls_run.terms.has_patterns)
        return ls_is_user_code(program) ? LS_COUNTS_WHOLLY : LS_COUNTS_IN_USER_CODE;
    struct ls_arena arena = {0};
    struct ls_buffer answer = {.arena = &arena};
    struct ls_bytes question = {(const uint8_t *)program, strlen(program)};
    ls_error error = ls_mailbox_send(ls_run.mailbox, LS_MAIL_STANDING, question, &answer);
    enum ls_standing standing = error || !answer.bytes.count ? LS_COUNTS_NOT : *answer.bytes.items;
    ls_arena_release(&arena);
    return standing;
}

void ls_run_join(void)
{
    if (ls_settings.run_address && !ls_mailbox_open(ls_settings.run_address, &ls_run.mailbox))
        ls_run.terms = ls_run.mailbox->terms;
    if (ls_settings.in_suite)
        ls_run.standing = find_standing(ls_settings.program);
}

bool ls_run_may_count(void)
{
    if (ls_run.standing != LS_COUNTS_IN_USER_CODE)
        return ls_run.standing == LS_COUNTS_WHOLLY;
    for (uint32_t id = 1; id < ls_known_module_limit(); id++)
        if (ls_known_module(id)->path && ls_is_user_code(ls_known_module(id)->path))
            return true;
    return false;
}

ls_error ls_run_deliver(const struct ls_report *report, struct ls_arena *arena, bool *fails)
{
    *fails = false;
    bool leaks =
        ls_report_total(report, LS_DIRECT).blocks || ls_report_total(report, LS_INDIRECT).blocks;
    if (!report->stacks.count && !report->problems.count && !report->suppressions.count)
        return NULL;
    struct ls_report typed = *report;
    typed.command = ls_settings.typed_command;
    struct ls_buffer packed = {.arena = arena}, answer = {.arena = arena};
    ls_error error = ls_pack_question(NULL, &typed, &packed);
    if (error)
        return error;
    error = ls_mailbox_send(ls_run.mailbox, LS_MAIL_REPORT,
                            (struct ls_bytes){packed.bytes.items, packed.bytes.count},
                            leaks && ls_run.terms.fails_tests ? &answer : NULL);
    *fails = answer.bytes.count && *answer.bytes.items;
    return error;
}
