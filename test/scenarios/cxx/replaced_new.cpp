// The program replaces new and delete with a pair that puts a header before each object. The
// blocks are the ones that it asks of malloc, and the other forms reach its pair as ever.
// expect: direct=136/2 indirect=0/0
// frames: lose_objects main
// needs: glibc-malloc
#include "scenario.h"
#include <new>

static volatile int live;

NOINLINE void *operator new(size_t size)
{
    live = live + 1;
    return static_cast<char *>(block(size + 16)) + 16;
}

NOINLINE void operator delete(void *object) noexcept
{
    live = live - 1;
    free(static_cast<char *>(object) - 16);
}

static void *volatile kept;

static NOINLINE void lose_objects()
{
    kept = operator new(200);
    operator delete[](operator new[](300));
    operator delete(operator new(300, std::nothrow), std::nothrow);
    USE(operator new(43));
    USE(operator new[](61));
    CHECK(live == 3);
}

int main()
{
    lose_objects();
    return finish();
}
