#include "runtime/life/run_news.h"

#include <errno.h>

#include "runtime/check/check.h"
#include "runtime/options/settings.h"
#include "scanner/base/system.h"
#include "scanner/names/function_names.h"
#include "scanner/protocol/run.h"

static void tell(int pid, const char *word, int status, const char *program, bool insist)
{
    if (!ls_settings.verdict_path)
        return;
    int saved = errno;
    char line[LS_LONGEST_RUN_LINE];
    ls_format(line, sizeof line - 1, "%d %s %d %s", pid, word, status, ls_file_name(program));
    size_t length = 0;
    for (; line[length]; length++)
        if (line[length] == '\n')
            line[length] = '?';
    line[length++] = '\n';
    ls_check_append(ls_settings.verdict_path, line, length, insist);
    errno = saved;
}

void ls_tell_run_verdict(const char *verdict, int status)
{
    tell(ls_system_pid(), verdict, status, ls_settings.program, true);
}

void ls_tell_run_event(int pid, const char *event, const char *program)
{
    tell(pid, event, 0, program, false);
}
