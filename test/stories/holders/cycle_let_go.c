// Two blocks point to each other for ever. What counts is the last pointer from outside.
// event: overwritten in forget_pair
#include "scenario.h"

struct peer {
    struct peer *volatile other;
    char name[24];
};
static struct peer *volatile pair;

static NOINLINE void connect_pair(void)
{
    struct peer *first = calloc(1, sizeof *first), *second = calloc(1, sizeof *second);
    first->other = second, second->other = first, pair = first;
}

static NOINLINE void forget_pair(void)
{
    pair = NULL;
}

int main(void)
{
    connect_pair(), forget_pair();
    return finish();
}
