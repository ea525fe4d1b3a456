// A stack's length moves by one, both ways, but comes back to nothing.
// never: count raised
#include "scenario.h"

struct stack {
    volatile int length;
    int items[20];
};
static struct stack *volatile undo;

static NOINLINE void push(void)
{
    undo->items[undo->length++] = 1000000000;
}
static NOINLINE void pop(void)
{
    undo->length--;
}
static NOINLINE void begin(void)
{
    undo = calloc(1, sizeof *undo);
}

static NOINLINE void forget(void)
{
    undo = NULL; // <- overwritten
}

int main(void)
{
    begin(), push(), pop(), push(), push(), pop(), forget();
    return finish();
}
