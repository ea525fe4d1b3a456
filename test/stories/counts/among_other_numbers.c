// The count is the last of several small numbers, and one call in ten forgets to lower it.
#include "scenario.h"

struct image {
    long width, height, depth, planes, references;
};
static struct image *volatile logo;

static NOINLINE struct image *get(void)
{
    return logo->references++, logo;
}
static NOINLINE void drop(struct image *image)
{
    if (!--image->references)
        free(image);
}

static NOINLINE void paint(int frame)
{
    struct image *image = get(); // <- count raised
    if (frame % 10 == 9)
        return;
    drop(image);
    NO_TAIL();
}

static NOINLINE void load_logo(void)
{
    logo = malloc(sizeof *logo), *logo = (struct image){2, 2, 1, 3, 1};
}
static NOINLINE void unload_logo(void)
{
    drop(logo), logo = NULL;
}

int main(void)
{
    load_logo();
    for (int frame = 0; frame < 50; frame++)
        paint(frame);
    unload_logo();
    return finish();
}
