// realloc cuts off the slot.
#include "scenario.h"

static void **volatile items;

static NOINLINE void fill(void)
{
    items = calloc(100, sizeof *items);
    put(&items[90], 64);
}

static NOINLINE void truncate_items(void)
{
    items = realloc(items, 2 * sizeof *items); // <- holder freed
}

int main(void)
{
    fill();
    truncate_items();
    return finish();
}
