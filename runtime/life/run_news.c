#include "runtime/life/run_news.h"

#include "runtime/ask/run.h"
#include "runtime/options/settings.h"
#include "runtime/stacks/side_stack.h"
#include "scanner/base/system.h"
#include "scanner/protocol/run.h"

struct news {
    int pid, status;
    const char *word, *program;
};

static void send_news(void *argument)
{
    const struct news *news = argument;
    char line[LS_LONGEST_RUN_LINE];
    ls_format(line, sizeof line - 1, "%d %s %d %s", news->pid, news->word, news->status,
              news->program);
    size_t length = 0;
    for (; line[length]; length++)
        if (line[length] == '\n')
            line[length] = '?';
    line[length++] = '\n';
    ls_mailbox_send(ls_run.mailbox, LS_MAIL_NEWS, (struct ls_bytes){(uint8_t *)line, length}, NULL);
}

/* A handler on a small stack may exit, or start another program. */
static void tell(int pid, const char *word, int status, const char *program)
{
    if (ls_run.mailbox)
        ls_on_side_stack(send_news, &(struct news){pid, status, word, program});
}

bool ls_tell_run_start(void)
{
    ls_run_join();
    const char *word = ls_settings.check_at_exit ? LS_EVENT_STARTED : LS_VERDICT_OFF;
    bool wanted = ls_run.standing != LS_COUNTS_NOT;
    tell(ls_settings.pid, wanted ? word : LS_VERDICT_LEFT_OUT, 0, ls_settings.program);
    return wanted;
}

void ls_tell_run_verdict(const char *verdict, int status)
{
    tell(ls_system_pid(), verdict, status, ls_settings.program);
}

void ls_tell_run_event(int pid, const char *event, const char *program)
{
    /* What it starts most likely has the check turned off too. */
    if (ls_settings.check_at_exit)
        tell(pid, event, 0, program);
}
