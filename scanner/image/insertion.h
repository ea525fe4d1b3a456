/* What in a Mach-O file keeps dyld from inserting a library. It needs no Apple header, so that it
 * is tested everywhere. */
#ifndef LS_IMAGE_INSERTION_H
#define LS_IMAGE_INSERTION_H

#include "scanner/base/arena.h"

/* What keeps the runtime out of an executable. */
struct ls_obstacle {
    const char *reason; /* Follows the file's name: "is statically linked". NULL for none. */
    bool foreign;       /* Its loader would complain of the runtime, or fail on it. */
};

/* `cpu` is the runtime's, as `struct ls_image` names it. */
struct ls_obstacle ls_macho_obstacle(struct ls_bytes file, const char *cpu);

/* The program in a script's "#!" line, or NULL. */
const char *ls_interpreter_of(struct ls_bytes file, struct ls_arena *arena);

/* A copy of the environment in whose DYLD_INSERT_LIBRARIES no library has that file name. NULL if
 * none had it, or memory runs out. */
char *const *ls_without_insertion(char *const *environment, const char *library,
                                  struct ls_arena *arena);

#endif
