// A whole tree is one cycle. The last pointer from outside is to a leaf, not to the root.
#include "scenario.h"

struct node {
    struct node *parent, *children[2];
};
static struct node *volatile root, *volatile selection;

static NOINLINE struct node *grow(struct node *parent, int depth)
{
    struct node *node = calloc(1, sizeof *node + (parent ? 0 : 100));
    node->parent = parent;
    for (int i = 0; depth && i < 2; i++)
        node->children[i] = grow(node, depth - 1);
    return node;
}

static NOINLINE void open_document(void)
{
    root = grow(NULL, 10);
}
static NOINLINE void select_leaf(void)
{
    selection = root->children[1]->children[0];
}
static NOINLINE void close_document(void)
{
    root = NULL;
}

static NOINLINE void clear_selection(void)
{
    selection = NULL; // <- overwritten
}

int main(void)
{
    open_document(), select_leaf(), close_document(), clear_selection();
    return finish();
}
