/* A heap whose figures are known, for the views and exports. Saves a snapshot to each argument,
 * with ten more cache entries before each. */
#include <leakscan.h>
#include <stdlib.h>

#define KEEP_FRAME __attribute__((noinline))

struct entry {
    struct entry *next;
    char text[32];
};

struct entry *volatile cache;
void *volatile leaf;
static void *volatile passing;

static inline __attribute__((always_inline)) void *xmalloc(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

KEEP_FRAME static void add_entry(void)
{
    struct entry *entry = xmalloc(sizeof *entry);
    entry->next = cache;
    cache = entry;
}

// NOLINTNEXTLINE(misc-no-recursion): inclusive costs under recursion are what is tested.
KEEP_FRAME static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        leaf = xmalloc(1000);
    passing = NULL; /* No tail call. */
}

KEEP_FRAME static void lose_ring(void)
{
    struct entry *first = xmalloc(48);
    passing = first;
    first->next = xmalloc(40);
    first->next->next = first;
    passing = NULL;
}

KEEP_FRAME static void borrow(void)
{
    passing = xmalloc(50000);
}

KEEP_FRAME static void give_back(void)
{
    free(passing);
    passing = NULL;
}

int main(int count, char **paths)
{
    borrow();
    give_back();
    lose_ring();
    descend(5);
    for (int i = 1; i < count; i++) {
        for (volatile int k = 0; k < 10; k++)
            add_entry();
        if (leakscan_save(paths[i]))
            return 1;
    }
    return 0;
}
