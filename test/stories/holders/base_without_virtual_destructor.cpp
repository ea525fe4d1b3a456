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
    Derived *derived = new Derived;
    derived->text.assign(100, 'x');
    return derived;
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
