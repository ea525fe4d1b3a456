// Objects known only by their second base class, or by the first element after an array's hidden
// count. A lost array is as large as its elements and that count.
// expect: direct=8/1 indirect=0/0
#include "scenario.h"

struct First {
    long first;
};

struct Second {
    long second;
};

struct Both : First, Second {
};

struct Item {
    long value;
    ~Item()
    {
        USE(this);
    }
};

static Second *volatile by_base;
static Item *volatile by_element;

static NOINLINE void build()
{
    by_base = new Both;
    by_element = new Item[opaque(0)];
    by_element = new Item[opaque(5)];
}

int main()
{
    build();
    return finish();
}
