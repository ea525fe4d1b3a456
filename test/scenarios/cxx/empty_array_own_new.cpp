// Empty arrays whose new[] is not leakscan's: the static C++ library's, or a class's own.
// expect: direct=77/1 indirect=0/0
// flags: -static-libstdc++
// needs: glibc-malloc
#include "scenario.h"

struct Item {
    ~Item()
    {
        USE(this);
    }
};

struct Special : Item {
    static void *operator new[](size_t size)
    {
        return block(size);
    }

    static void operator delete[](void *objects)
    {
        free(objects);
    }
};

static Item *volatile items;
static Special *volatile specials;

static NOINLINE void build()
{
    items = new Item[opaque(0)];
    specials = new Special[opaque(0)];
}

int main()
{
    build();
    lose_marker();
    return finish();
}
