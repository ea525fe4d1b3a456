// Loses blocks through a type and a lambda that are local to this file. Where gcc inlines code for
// them, it records bare names only.
#include <functional>
#include <memory>

namespace
{
struct Node {
    std::shared_ptr<Node> self;
    int *numbers = new int[5];
};
} // namespace

static void *volatile sink;

__attribute__((noinline)) static void lose_node()
{
    auto node = std::make_shared<Node>();
    node->self = node;
}

int main()
{
    lose_node();
    std::function<void()>([] { sink = new char[7]; })();
    sink = nullptr;
}
