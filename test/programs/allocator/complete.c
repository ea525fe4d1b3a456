/* An allocator that has its own strdup and free_sized, as recent ones do. It reuses nothing. */
#include <stddef.h>
#include <string.h>

static _Alignas(16) char heap[1 << 20];
static size_t used;

static void *take(size_t size)
{
    used += (size + 16) & ~(size_t)15;
    return used <= sizeof heap ? heap + sizeof heap - used : NULL;
}

void *malloc(size_t size)
{
    return take(size);
}

void free(void *block)
{
    (void)block;
}

void free_sized(void *block, size_t size)
{
    (void)block;
    (void)size;
}

char *strdup(const char *text)
{
    return memcpy(take(strlen(text) + 1), text, strlen(text) + 1);
}
