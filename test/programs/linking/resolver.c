/* A library whose ifunc resolver calls what leakscan hooks, and keeps a block for later. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *volatile *table;
static void *volatile freed_later;

static int work_with_table(void)
{
    table[3] = malloc(500);
    free(freed_later);
    return table[0] == (void *)table ? 0 : 1;
}

static void say_goodbye(void)
{
    puts("goodbye");
}

static int (*resolve(void))(void)
{
    void *volatile block = NULL;
    if (posix_memalign((void **)&block, 64, 10) == 0)
        free(block);
    block = reallocarray(realloc(calloc(1, 10), 2000), 10, 10);
    free(block);
    block = memalign(32, 10);
    free(block);
    munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    close(dup2(0, 100));
    block = sbrk(0);
    atexit(say_goodbye);
    freed_later = malloc(30);
    table = calloc(32, sizeof *table);
    table[0] = (void *)table;
    return work_with_table;
}

static int chosen(void) __attribute__((ifunc("resolve")));

int work(void)
{
    return chosen();
}
