// The container takes a reference of its own and gives it back. The creator's is the one left.
#include "scenario.h"

struct value {
    long type;
    volatile long references;
};
struct list {
    struct value *volatile item;
};
static struct list *list;

static NOINLINE void retain(struct value *value)
{
    value->references++;
}
static NOINLINE void release(struct value *value)
{
    if (!--value->references)
        free(value);
}
static NOINLINE struct value *new_value(void)
{
    struct value *value = calloc(1, sizeof *value);
    value->references = 1;
    return value;
}
static NOINLINE void append(struct value *value)
{
    list->item = value, retain(value);
    NO_TAIL();
}

static NOINLINE void clear(void)
{
    release(list->item), list->item = NULL;
}

static NOINLINE void fill(void)
{
    struct value *value = new_value(); // <- count raised
    append(value);
    NO_TAIL();
}

int main(void)
{
    list = calloc(1, sizeof *list);
    fill();
    clear();
    return finish();
}
