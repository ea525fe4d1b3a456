/* Memory with one lifetime, for one thread at a time. A zeroed arena is empty and ready. */
#ifndef LS_BASE_ARENA_H
#define LS_BASE_ARENA_H

#include "scanner/base/common.h"

struct ls_arena {
    struct ls_arena_chunk *chunks;
    char *next, *end;
    /* Stays set once a request has failed, so that a long job can ask once, at its end. */
    bool failed;
};

/* Zeroed memory aligned to 16 bytes, or NULL. */
void *ls_arena_alloc(struct ls_arena *arena, size_t count, size_t size);
#define LS_NEW(arena, type, count) ((type *)ls_arena_alloc(arena, count, sizeof(type)))

void *ls_arena_copy(struct ls_arena *arena, const void *data, size_t size);
/* A terminated copy of `length` bytes. Gives "" when memory runs out. */
const char *ls_arena_text(struct ls_arena *arena, const char *text, size_t length);
/* Formats as ls_print() does. Gives "" when memory runs out. */
const char *ls_arena_format(struct ls_arena *arena, const char *format, ...) LS_PRINTF(2, 3);

/* Frees everything, and leaves the arena empty and ready. */
void ls_arena_release(struct ls_arena *arena);

#endif
