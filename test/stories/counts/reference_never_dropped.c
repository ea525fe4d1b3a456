// One caller takes a reference and never gives it back. Every holder of the pointer behaves well.
// event: count raised in find_default
// event: count lowered in clear_cache
#include "scenario.h"

struct font {
    char name[40];
    volatile int references;
};
static struct font *volatile cached;

static NOINLINE struct font *retain(struct font *font)
{
    return font->references++, font;
}
static NOINLINE void release(struct font *font)
{
    if (--font->references == 0)
        free(font);
}

static NOINLINE void load_font(void)
{
    cached = retain(calloc(1, sizeof *cached));
}
static NOINLINE void draw(void)
{
    release(retain(cached));
    NO_TAIL();
}
static NOINLINE int find_default(void)
{
    int first = (unsigned char)retain(cached)->name[0];
    NO_TAIL();
    return first;
}
static NOINLINE void clear_cache(void)
{
    release(cached), cached = NULL;
}

int main(void)
{
    load_font();
    for (int i = 0; i < 100; i++)
        draw();
    find_default(), draw(), clear_cache();
    return finish();
}
