// Keeps a map, and loses a short string and two nodes that own each other.
#include <cstdio>
#include <map>
#include <memory>
#include <string>

struct Node {
    std::shared_ptr<Node> other;
    std::string name; // While short, it points into the node itself.
};

static std::map<int, std::string> *cache;
static void *volatile sink;

__attribute__((noinline)) static void fill_cache()
{
    cache = new std::map<int, std::string>;
    for (int key = 0; key < 10; key++)
        (*cache)[key].assign(100, 'x');
}

__attribute__((noinline)) static void lose_pair()
{
    auto first = std::make_shared<Node>();
    first->other = std::make_shared<Node>();
    first->other->other = first;
}

__attribute__((noinline)) static void lose_string()
{
    sink = new std::string("short");
    sink = nullptr;
}

int main()
{
    fill_cache();
    lose_pair();
    lose_string();
    std::printf("%zu\n", cache->size());
}
