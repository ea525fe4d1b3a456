// Leaks 24 bytes through a namespace, a template, a lambda and a local function.
#include <map>
#include <string>

namespace shop
{
void *volatile last;

template <typename T> struct Shelf {
    __attribute__((always_inline)) static T *stock(int count)
    {
        return new T[count];
    }
};

__attribute__((noinline)) void open(int count)
{
    last = Shelf<long>::stock(count);
    last = nullptr;
}
} // namespace shop

namespace
{
__attribute__((noinline)) void local(int count)
{
    auto visit = [count]() __attribute__((always_inline))
    {
        shop::open(count);
    };
    visit();
    shop::last = nullptr;
}
} // namespace

int main(int argc, char **argv)
{
    std::map<std::string, int> counts;
    counts[argv[0]] = argc + 2;
    local(counts.begin()->second);
    return 0;
}
