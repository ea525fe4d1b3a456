// Each of the eight allocating operators loses one block, and each deallocating
// operator releases another.
// expect: direct=844/8 indirect=0/0
// frames: lose_each main
// flags: -std=c++17 -fsized-deallocation
#include "scenario.h"
#include <new>

static NOINLINE void *seen(void *p, size_t alignment = 16)
{
    CHECK(p != nullptr && (uintptr_t)p % alignment == 0);
    return p;
}

static const std::align_val_t wide{64};

static NOINLINE void lose_each()
{
    seen(operator new(27));
    seen(operator new[](43));
    seen(operator new(59, std::nothrow));
    seen(operator new[](75, std::nothrow));
    seen(operator new(128, wide), 64);
    seen(operator new[](256, wide), 64);
    seen(operator new(64, wide, std::nothrow), 64);
    seen(operator new[](192, wide, std::nothrow), 64);
    NO_TAIL();
}

static NOINLINE void release_each()
{
    operator delete(seen(operator new(512)));
    operator delete (seen(operator new(512)), size_t{512});
    operator delete(seen(operator new(512)), std::nothrow);
    operator delete[](seen(operator new[](512)));
    operator delete[](seen(operator new[](512)), size_t{512});
    operator delete[](seen(operator new[](512)), std::nothrow);
    operator delete(seen(operator new(512, wide)), wide);
    operator delete (seen(operator new(512, wide)), size_t{512}, wide);
    operator delete(seen(operator new(512, wide)), wide, std::nothrow);
    operator delete[](seen(operator new[](512, wide)), wide);
    operator delete[](seen(operator new[](512, wide)), size_t{512}, wide);
    operator delete[](seen(operator new[](512, wide)), wide, std::nothrow);
}

int main()
{
    release_each();
    lose_each();
    return finish();
}
