// A hundred thousand nodes share one block, and the last of them to go is to blame.
#include "scenario.h"

struct node {
    struct node *next;
    void *volatile style;
};
static struct node *nodes;

static NOINLINE void build(void)
{
    void *style = block(200);
    for (int i = 0; i < 100000; i++) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){nodes, style};
        nodes = node;
    }
}

static NOINLINE void tear_down(void)
{
    for (struct node *node; (node = nodes);) {
        nodes = node->next;
        free(node); // <- holder freed
    }
}

int main(void)
{
    build();
    tear_down();
    return finish();
}
