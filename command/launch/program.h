/* The program that the user named: found, examined and executed as a shell would. */
#ifndef LS_COMMAND_LAUNCH_PROGRAM_H
#define LS_COMMAND_LAUNCH_PROGRAM_H

#include "command/base/platform.h"
#include "command/base/words.h"

struct ls_program {
    const char *path;
    const char **words; /* "sh", then the program's own; see ls_program_execute(). */
    /* Its reason is a whole clause here: "its interpreter /bin/ash is statically linked". */
    struct ls_obstacle obstacle;
};

/* `words` holds the program's name and arguments. */
ls_error ls_program_find(struct ls_program *program, struct ls_words words, struct ls_arena *arena);

/* Replaces the process, or fails. A script without "#!" goes to the shell. */
ls_error ls_program_execute(const struct ls_program *program);

#endif
