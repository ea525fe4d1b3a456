// The child's pointer to its parent should have been weak.
#include "scenario.h"

#include <memory>

struct Node {
    std::shared_ptr<Node> parent, child;
};

static NOINLINE void visit(std::shared_ptr<Node> node)
{
    USE(node.get());
}

static NOINLINE void adopt(const std::shared_ptr<Node> &parent, const std::shared_ptr<Node> &child)
{
    parent->child = child;
    child->parent = parent; // <- count raised
    NO_TAIL();
}

static NOINLINE void build()
{
    auto parent = std::make_shared<Node>();
    auto child = std::make_shared<Node>();
    visit(parent);
    adopt(parent, child);
    visit(child);
}

int main()
{
    build();
    return finish();
}
