#include "scanner/base/arena.h"

#include <string.h>

#include "scanner/base/memory.h"
#include "scanner/base/output.h"

enum { ALIGNMENT = 16, FIRST_CHUNK = 256 << 10, LARGEST_CHUNK = 64 << 20 };

struct ls_arena_chunk {
    struct ls_arena_chunk *older;
    size_t size;
};

static_assert(sizeof(struct ls_arena_chunk) % ALIGNMENT == 0, "chunks keep the alignment");

static bool grow(struct ls_arena *arena, size_t bytes)
{
    size_t size = arena->chunks ? ls_min(arena->chunks->size * 2, LARGEST_CHUNK) : FIRST_CHUNK;
    size = ls_max(size, bytes + sizeof(struct ls_arena_chunk));
    struct ls_arena_chunk *chunk = ls_memory_map(size);
    if (!chunk)
        return false;
    *chunk = (struct ls_arena_chunk){arena->chunks, size};
    arena->chunks = chunk;
    arena->next = (char *)(chunk + 1);
    arena->end = (char *)chunk + size;
    return true;
}

void *ls_arena_alloc(struct ls_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2) {
        bytes = ls_align_up(bytes, ALIGNMENT);
        if ((arena->next && bytes <= (size_t)(arena->end - arena->next)) || grow(arena, bytes)) {
            arena->next += bytes;
            return arena->next - bytes;
        }
    }
    arena->failed = true;
    return NULL;
}

void *ls_arena_copy(struct ls_arena *arena, const void *data, size_t size)
{
    void *copy = ls_arena_alloc(arena, size, 1);
    if (copy && size)
        memcpy(copy, data, size);
    return copy;
}

const char *ls_arena_text(struct ls_arena *arena, const char *text, size_t length)
{
    char *copy = length ? ls_arena_alloc(arena, length + 1, 1) : NULL;
    return copy ? memcpy(copy, text, length) : "";
}

const char *ls_arena_format(struct ls_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = ls_vformat(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = ls_arena_alloc(arena, size, 1);
    if (!text)
        return "";
    va_start(arguments, format);
    ls_vformat(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void ls_arena_release(struct ls_arena *arena)
{
    struct ls_arena_chunk *chunk = arena->chunks;
    *arena = (struct ls_arena){0};
    while (chunk) {
        struct ls_arena_chunk *older = chunk->older;
        ls_memory_unmap(chunk, chunk->size);
        chunk = older;
    }
}
