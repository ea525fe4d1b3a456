/* Tells the user's own sources from those of the system and its libraries. */
#ifndef LS_COMMAND_ANALYSIS_OWN_CODE_H
#define LS_COMMAND_ANALYSIS_OWN_CODE_H

#include "scanner/model/model.h"
#include "scanner/names/owner.h"

/* In the order in which a frame is worth pointing the user to. */
enum ls_ownership {
    LS_CODE_HOOK,
    LS_CODE_SYSTEM,
    LS_CODE_WITHOUT_SOURCE, /* In a module that is not the system's. */
    LS_CODE_OUTSIDE_ROOT,
    LS_CODE_OWN,
};

struct ls_source {
    enum ls_ownership ownership;
    /* The source file, or else the module, or "". If relative, it lies below the root. */
    const char *path;
    bool is_module;
};

struct ls_sources {
    const char *root;            /* Absolute, and ends with a slash. */
    struct ls_source **of_frame; /* One for each symbol, and at least one. */
};

/* The root is `wanted_root` if any of the report's sources lie there. Otherwise it is the program's
 * working directory if any lie there, or else the folder that they have in common. */
struct ls_sources ls_sources_of(const struct ls_report *report, const char *wanted_root,
                                struct ls_arena *arena);

#endif
