// A new block is made of the freed holder's memory while a local still has the pointer. What it
// arrives with is no copy.
#include "scenario.h"

struct box {
    long padding[4];
    void *volatile content;
};

static NOINLINE void discard(struct box *box)
{
    free(box); // <- holder freed
    NO_TAIL();
}

static NOINLINE void repack(void)
{
    struct box *box = malloc(sizeof *box);
    void *volatile content = block(100);
    box->content = content;
    discard(box);
    box = malloc(sizeof *box);
    USE(box);
    box->content = NULL;
    free(box);
}

int main(void)
{
    repack();
    return finish();
}
