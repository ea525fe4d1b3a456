/* Its allocator is its own, though like a wrapper it calls dlsym. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Alignas(16) char pool[1 << 20];
static size_t used;

void *malloc(size_t size)
{
    used += (size + 15) / 16 * 16;
    return pool + sizeof pool - used;
}

void free(void *block)
{
    (void)block;
}

int main(void)
{
    printf("%d\n", dlsym(RTLD_DEFAULT, "puts") ? getpid() : 0);
    fflush(stdout);
    return pause();
}
