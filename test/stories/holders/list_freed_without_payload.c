// A destructor frees the nodes and forgets what they own.
// event: holder freed in close_queue
#include "scenario.h"

struct node {
    struct node *next;
    long id, flags;
    void *volatile payload;
};
static struct node *queue;

static NOINLINE void enqueue(void)
{
    struct node *node = calloc(1, sizeof *node);
    put(&node->payload, 100);
    node->next = queue, queue = node;
}

static NOINLINE void close_queue(void)
{
    for (struct node *node; (node = queue);)
        queue = node->next, free(node);
}

int main(void)
{
    for (int i = 0; i < 20; i++)
        enqueue();
    close_queue();
    return finish();
}
