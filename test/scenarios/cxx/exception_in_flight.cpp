// A thread stays in a handler, and its exception holds a block. On the way there, unwinding
// frees one block and skips the free of another.
// expect: direct=45/1 indirect=0/0
// frames: fail worker
#include "scenario.h"
#include <memory>

struct Failure {
    void *detail;
};

static NOINLINE void raise_failure()
{
    throw Failure{block(200)};
}

static NOINLINE void fail()
{
    std::unique_ptr<void, void (*)(void *)> guarded(block(400), free);
    uintptr_t unguarded = disguised(45);
    raise_failure();
    free(reinterpret_cast<void *>(~unguarded));
}

static void *worker(void *arg)
{
    try {
        fail();
    } catch (const Failure &) {
        park();
    }
    return arg;
}

int main()
{
    start(worker, nullptr);
    await_ready(1);
    return finish();
}
