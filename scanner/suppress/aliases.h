/* The other names of the C library's functions. A frame is shown under the plainest, but a rule has
 * whichever another tool showed: strdup is also __strdup and __GI___strdup. */
#ifndef LS_SUPPRESS_ALIASES_H
#define LS_SUPPRESS_ALIASES_H

#include "scanner/model/model.h"

struct ls_aliases {
    const char **items;
    size_t count, capacity;
};

/* One list for each of the report's frames, from the libraries' files and their debug files where
 * those are at hand. NULL if the arena fails. */
struct ls_aliases *ls_aliases_of_frames(const struct ls_report *report, struct ls_arena *arena);

#endif
