// Deleting through the base leaves the derived part's string.
#include "scenario.h"

#include <string>

struct Base {
    long id;
};
struct Derived : Base {
    std::string text;
};

static NOINLINE Base *make()
{
    return new Derived{{1}, std::string(100, 'x')};
}

static NOINLINE void destroy(Base *base)
{
    delete base; // <- holder freed
    NO_TAIL();
}

int main()
{
    destroy(make());
    return finish();
}
