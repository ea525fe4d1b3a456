// Threads race to take and drop references, and one error path drops none.
#include "scenario.h"

#include <stdatomic.h>

struct config {
    char name[24];
    atomic_long references;
};
static struct config *volatile current;

static NOINLINE void retain(struct config *config)
{
    atomic_fetch_add(&config->references, 1);
}

static NOINLINE void release(struct config *config)
{
    long seen = config->references;
    while (!atomic_compare_exchange_weak(&config->references, &seen, seen - 1))
        continue;
    if (seen == 1)
        free(config);
}

static NOINLINE void handle(void)
{
    retain(current), release(current);
    NO_TAIL();
}

static NOINLINE void reject(void)
{
    retain(current); // <- count raised
    NO_TAIL();
}

static void *work(void *number)
{
    for (int i = 0; i < 300; i++)
        i == 150 && number ? reject() : handle();
    return NULL;
}

static NOINLINE void create(void)
{
    current = calloc(1, sizeof *current), current->references = 1;
}
static NOINLINE void retire(void)
{
    release(current), current = NULL;
}

int main(void)
{
    create();
    pthread_t threads[] = {start(work, NULL), start(work, NULL), start(work, (void *)1)};
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    retire();
    return finish();
}
