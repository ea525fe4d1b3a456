// An object keeps a callback that keeps the object. Its count is in a block apart.
// event: count raised in subscribe
#include "scenario.h"

#include <functional>
#include <memory>

struct Connection {
    char buffer[200] = {};
    std::function<void()> on_close;
};

static std::shared_ptr<Connection> current;

static NOINLINE void connect()
{
    current.reset(new Connection);
}
static NOINLINE void hang_up()
{
    current.reset();
}

static NOINLINE void subscribe()
{
    current->on_close = [self = current] { USE(self.get()); };
    NO_TAIL();
}

int main()
{
    connect(), subscribe(), hang_up();
    return finish();
}
