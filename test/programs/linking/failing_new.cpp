// A failed new throws, and a nothrow new catches what the new-handler throws.
#include <new>

#include "scenario.h"

int main()
{
    bool thrown = false;
    try {
        USE(operator new(opaque(1UL << 60)));
    } catch (std::bad_alloc &) {
        thrown = true;
    }
    std::set_new_handler([] { throw std::bad_alloc(); });
    CHECK(thrown && !operator new(opaque(1UL << 60), std::nothrow));
    lose_marker();
    return finish();
}
