// The queue keeps a copy of what it has given out, so only the last use shows the fault.
#include "scenario.h"

#include <queue>

struct Task {
    char data[100];
    int kind;
};

static NOINLINE void handle(Task *task)
{
    if (task->kind != 7) // <- last used
        delete task;
}

static NOINLINE void drain()
{
    std::queue<Task *> tasks;
    for (int kind = 0; kind < 10; kind++)
        tasks.push(new Task{{}, kind});
    for (; !tasks.empty(); tasks.pop())
        handle(tasks.front());
}

int main()
{
    drain();
    return finish();
}
