/* The command's messages, and what it knows of the terminal. */
#ifndef LS_COMMAND_BASE_CONSOLE_H
#define LS_COMMAND_BASE_CONSOLE_H

#include "scanner/base/output.h"

/* One line on standard error, after "leakscan: ". Control characters are shown as escapes. */
void ls_say(const char *format, ...) LS_PRINTF(1, 2);
/* For a subcommand's run function, which alone picks a status: the same, and returns status 2. */
int ls_fail(const char *format, ...) LS_PRINTF(1, 2);
/* Likewise: returns 0 without an error, and otherwise says it and returns `status`. */
int ls_status_after(ls_error error, int status);

/* From now on a closed pipe or a file size limit fails a write, instead of ending the command. */
void ls_survive_failed_writes(void);

/* Ends a run function: flushes standard output and returns the exit status. A reader that left is
 * no failure. */
int ls_finish_output(struct ls_output *out);

/* Whether `fd` is a terminal, and neither NO_COLOR nor TERM speaks against colour. */
bool ls_wants_color(int fd);
unsigned ls_terminal_width(int fd);

#endif
