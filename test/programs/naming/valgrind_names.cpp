// Loses blocks whose stacks Valgrind spells in its own way.
#include <cstdlib>
#include <thread>

static void *volatile sink;

static void lose_some()
{
    sink = std::realloc(sink, 10);
    sink = std::aligned_alloc(64, 64);
    sink = std::malloc(20);
    sink = nullptr;
}

int main()
{
    std::thread(lose_some).join();
}
