#include "command/base/console.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "scanner/protocol/run.h"

enum { DEFAULT_WIDTH = 100 };

static LS_PRINTF(1, 0) void say(const char *format, va_list arguments)
{
    char text[3 * LS_PATH_MAX];
    ls_vformat(text, sizeof text, format, arguments);
    struct ls_output out;
    ls_output_to_fd(&out, STDERR_FILENO);
    ls_write_text(&out, "leakscan: ");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        ls_print(&out, *at < ' ' || *at == 0x7f ? "\\x%02x" : "%c", *at);
    ls_write_text(&out, "\n");
    ls_output_flush(&out);
}

void ls_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

int ls_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    return LS_STATUS_USAGE;
}

int ls_status_after(ls_error error, int status)
{
    if (error)
        ls_say("%s", error);
    return error ? status : 0;
}

void ls_survive_failed_writes(void)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

int ls_finish_output(struct ls_output *out)
{
    ls_error error = ls_output_flush(out);
    if (error && ls_error_number(error) != EPIPE)
        return ls_fail("cannot write to standard output: %s", error);
    return 0;
}

bool ls_wants_color(int fd)
{
    const char *no_color = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(fd) && !(no_color && *no_color) && !(terminal && !strcmp(terminal, "dumb"));
}

unsigned ls_terminal_width(int fd)
{
    struct winsize size;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}
