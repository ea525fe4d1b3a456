// An array of no objects with destructors consists of its hidden count alone, so the
// kept pointer is just past the block. It is still valid for delete[].
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

struct Item {
    long value;
    ~Item()
    {
        USE(this);
    }
};

static Item *volatile kept;

static NOINLINE void build()
{
    delete[] new Item[opaque(0)];
    kept = new Item[opaque(0)];
}

int main()
{
    build();
    lose_marker();
    return finish();
}
