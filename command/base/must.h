/* Arena memory for code that only the command runs. There is no host to keep alive, so running out
 * ends the command with a message, and callers need not ask. */
#ifndef LS_COMMAND_BASE_MUST_H
#define LS_COMMAND_BASE_MUST_H

#include "scanner/base/map.h"
#include "scanner/base/vector.h"

__attribute__((noreturn)) void ls_out_of_memory(void);

static inline void *ls_must(void *memory)
{
    if (!memory)
        ls_out_of_memory();
    return memory;
}

#define LS_MUST_NEW(arena, type, count) ((type *)ls_must(LS_NEW(arena, type, count)))
#define LS_MUST_PUSH(...) (LS_PUSH(__VA_ARGS__) ? (void)0 : ls_out_of_memory())

/* The index that `key` has in the map. A new key is given `next`. */
uint32_t ls_must_intern(struct ls_map *map, struct ls_arena *arena, uint64_t key, size_t next);

/* A key made of two indexes. */
static inline uint64_t ls_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
