/* The memory, modules and stacks of a traced process. */
#ifndef LS_COMMAND_EXPLAIN_TRACE_REMOTE_H
#define LS_COMMAND_EXPLAIN_TRACE_REMOTE_H

#include "command/explain/story/sighting.h"
#include "command/explain/trace/linux/tracer.h"
#include "scanner/base/map.h"
#include "scanner/pages/mappings.h"
#include "scanner/unwind/unwinder.h"

struct ls_remote_module {
    struct ls_module module;
    struct ls_range span;
    bool is_runtime, is_libc;
    /* The C and C++ libraries and the runtime are run through, and never blamed for a local. */
    bool is_opaque;
    struct ls_space tables;
    struct ls_foreign_code code;
};

enum { LS_MOST_TAIL_CALLS = 4 };

struct ls_tail_calls {
    uint32_t count;
    uintptr_t jumps[LS_MOST_TAIL_CALLS]; /* From the outermost on. */
};

/* Start from `{.tracee = tracee, .arena = arena}`. Modules last as long as the arena. */
struct ls_remote {
    struct ls_tracee *tracee;
    struct ls_arena *arena;
    struct ls_arena mapping_arena;
    ls_mappings mappings;
    LS_VECTOR(struct ls_remote_module *) modules; /* Those that are loaded and have been needed. */
    struct ls_map tail_call_index;
    LS_VECTOR(struct ls_tail_calls) tail_calls;
};

/* Returns how many bytes could be read. */
size_t ls_remote_read(const struct ls_remote *remote, uintptr_t address, void *to, size_t size);
/* 0 if it cannot be read. */
uintptr_t ls_remote_word(const struct ls_remote *remote, uintptr_t address);
bool ls_remote_write(const struct ls_remote *remote, uintptr_t address, const void *from,
                     size_t size);

/* The id to reach the process by, which is not its own once the main thread has ended. */
int ls_remote_id(const struct ls_remote *remote);

/* Reads the mappings again, and forgets the modules that have gone. */
void ls_remote_refresh(struct ls_remote *remote);

/* Each may give NULL. The first does not look for what is new. */
const struct ls_mapping *ls_remote_mapping(const struct ls_remote *remote, uintptr_t address);
const struct ls_remote_module *ls_remote_module_at(struct ls_remote *remote, uintptr_t address);
const struct ls_remote_module *ls_remote_code_at(struct ls_remote *remote, uintptr_t address);

struct ls_spot ls_remote_spot(struct ls_remote *remote, uintptr_t code);
bool ls_remote_is_opaque(struct ls_remote *remote, uintptr_t code);

#endif
