// The holder moves with realloc many times, which is no loss, before it is freed.
#include "scenario.h"

static void **volatile items;

static NOINLINE void append(size_t count, void *item)
{
    items = realloc(items, (count + 1) * 4096);
    items[count] = item;
    free(block(100));
}

static NOINLINE void clear(void)
{
    free(items); // <- holder freed
    items = NULL;
}

int main(void)
{
    append(0, block(300));
    for (size_t count = 1; count < 100; count++)
        append(count, NULL);
    clear();
    return finish();
}
