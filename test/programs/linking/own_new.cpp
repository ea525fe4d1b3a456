// Its own operator new and delete, of which delete is inlined. It needs nothing of the C++ library
// unless WITH_LIBRARY is defined.
#include <cstdlib>
#include <new>
#include <string>

static int live;

__attribute__((noinline)) void *operator new(size_t size)
{
    live++;
    char *header = static_cast<char *>(malloc(size + 16));
    return header + 16;
}

static inline void release(void *block)
{
    live--;
    free(static_cast<char *>(block) - 16);
}

void operator delete(void *block) noexcept
{
    release(block);
}

void operator delete(void *block, size_t /*size*/) noexcept
{
    release(block);
}

extern "C" int work()
{
    int before = live;
    int *volatile one = new int(1);
    bool is_own = live == before + 1;
    release(one);
#ifdef WITH_LIBRARY
    std::set_new_handler(nullptr);
    int *volatile several = new (std::nothrow) int[9];
    is_own = is_own && live == before + 1;
    delete[] several;
#endif
    return !is_own || live != before;
}
