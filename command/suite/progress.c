/* Each change is one write that ends with the cursor where it was, so the runner can write to the
 * terminal itself, and sees that it is one. */
#include "command/suite/progress.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "scanner/base/output.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
/* Down and up again, which scrolls if the cursor is on the last row. */
#define MAKE_ROOM "\033D\033[A"
#define SCROLL_ROWS "\033[1;%ur"
#define SCROLL_ALL "\033[r"
#define CLEAR_ROW "\033[%u;1H\033[2K"
#define REVERSED "\033[0;7m"

enum { FEWEST_ROWS = 4, LONGEST_TEXT = 128 };

static volatile sig_atomic_t taken_row; /* 0 while the terminal is whole. */
static char shown[LONGEST_TEXT];

static void give_back(void)
{
    char text[LONGEST_TEXT];
    if (taken_row)
        ls_write_all(STDERR_FILENO, text,
                     ls_format(text, sizeof text, SAVE_CURSOR SCROLL_ALL CLEAR_ROW RESTORE_CURSOR,
                               (unsigned)taken_row));
    taken_row = 0;
}

/* The handler is gone by now, so the signal stops the command once this returns. */
static void suspend(int number)
{
    int saved = errno;
    give_back();
    (void)raise(number);
    errno = saved;
}

static void give_back_on_suspension(void)
{
    struct sigaction before;
    if (sigaction(SIGTSTP, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(SIGTSTP, &(struct sigaction){.sa_handler = suspend, .sa_flags = SA_RESETHAND},
                  NULL);
}

static bool has_terminal(struct winsize *size)
{
    const char *kind = getenv("TERM");
    return kind && strcmp(kind, "dumb") != 0 && tcgetpgrp(STDERR_FILENO) == getpgrp() &&
           ioctl(STDERR_FILENO, TIOCGWINSZ, size) == 0 && size->ws_row >= FEWEST_ROWS &&
           size->ws_col;
}

void ls_progress_show(const char *text)
{
    struct winsize size;
    if (!has_terminal(&size) || (size.ws_row == taken_row && !strcmp(text, shown)))
        return;
    give_back_on_suspension();
    ls_format(shown, sizeof shown, "%s", text);
    char change[2 * LONGEST_TEXT];
    size_t length = ls_format(change, sizeof change,
                              "%s" SAVE_CURSOR SCROLL_ROWS CLEAR_ROW REVERSED "%.*s" RESTORE_CURSOR,
                              size.ws_row == taken_row ? "" : MAKE_ROOM, size.ws_row - 1U,
                              (unsigned)size.ws_row, size.ws_col - 1, shown);
    taken_row = size.ws_row;
    ls_write_all(STDERR_FILENO, change, length);
}

void ls_progress_end(void)
{
    /* In the background, writing might stop the command. */
    if (tcgetpgrp(STDERR_FILENO) == getpgrp())
        give_back();
}
