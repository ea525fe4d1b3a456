// The container lets go of the pointer, and not of its reference.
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
    list->item = NULL; // <- overwritten
}

static NOINLINE void fill(void)
{
    struct value *value = new_value();
    append(value);
    release(value);
    NO_TAIL();
}

int main(void)
{
    list = calloc(1, sizeof *list);
    fill();
    clear();
    return finish();
}
