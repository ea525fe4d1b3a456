// The destructor has left the stack by the time that it frees.
#include "scenario.h"

struct font {
    long size;
    void *volatile glyphs;
};

static NOINLINE void release_memory(void *memory)
{
    free(memory);
}

static NOINLINE void close_font(struct font *font)
{
    USE(font);
    release_memory(font); // <- holder freed
}

int main(void)
{
    struct font *font = calloc(1, sizeof *font);
    put(&font->glyphs, 90);
    close_font(font);
    return finish();
}
