// A plain C program has a function of its own called clone, a name that neither ISO C nor POSIX
// reserves. The linker exports it, because the C library has one too.
// expect: direct=77/1 indirect=0/0
#define clone linux_clone /* scenario.h asks for the GNU names. */
#include "scenario.h"
#undef clone

struct node {
    struct node *next;
    int value;
};

struct node *clone(const struct node *list)
{
    if (!list)
        return NULL;
    struct node *copy = malloc(sizeof *copy);
    *copy = (struct node){clone(list->next), list->value};
    return copy;
}

int main(void)
{
    free(clone(&(struct node){NULL, 1}));
    lose_marker();
    return finish();
}
