// The program replaces only the plain new and delete, and links the C++ library statically, which
// leaves it no other forms but leakscan's. They must still reach its pair.
// expect: direct=77/1 indirect=0/0
// flags: -static-libstdc++ -fsized-deallocation
// needs: glibc-malloc
#include "scenario.h"
#include <new>

static volatile int made, destroyed;

NOINLINE void *operator new(size_t size)
{
    made = made + 1;
    return reinterpret_cast<void *>(opaque(reinterpret_cast<size_t>(block(size + 16)) + 16));
}

NOINLINE void operator delete(void *object) noexcept
{
    destroyed = destroyed + 1;
    free(static_cast<char *>(object) - 16);
}

static NOINLINE void use_each_form()
{
    operator delete(operator new(300), 300);
    operator delete[](operator new[](300), 300);
    operator delete(operator new(300, std::nothrow), std::nothrow);
    operator delete[](operator new[](300, std::nothrow));
    CHECK(made == 4 && destroyed == 4);
}

int main()
{
    use_each_form();
    lose_marker();
    return finish();
}
