// A setter replaces a string without freeing the old one. The allocation stack shows only the
// first, innocent call.
// event: overwritten in rename_item
#include "scenario.h"

struct item {
    long id;
    char *volatile name;
};

static NOINLINE struct item *new_item(void)
{
    struct item *item = calloc(1, sizeof *item);
    item->name = strdup("untitled");
    return item;
}

static NOINLINE void rename_item(struct item *item, const char *name)
{
    item->name = strdup(name);
}
static NOINLINE void free_item(struct item *item)
{
    free(item->name), free(item);
}

int main(void)
{
    struct item *item = new_item();
    rename_item(item, "report");
    free_item(item);
    return finish();
}
