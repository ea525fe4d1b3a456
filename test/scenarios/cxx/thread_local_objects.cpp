// Thread-local and static objects free a disguised block in their destructors, and lose one.
// Those of an ended thread, of the exiting thread and the static one have all run by the check.
// expect: direct=135/3 indirect=0/0
#include "scenario.h"

struct Owner {
    uintptr_t masked;
    Owner() noexcept : masked(disguised(200))
    {
    }
    ~Owner()
    {
        free(reinterpret_cast<void *>(~masked));
        lose(45);
    }
};

static Owner shared;
static thread_local Owner per_thread;

static void *touch(void *arg)
{
    USE(per_thread.masked);
    return arg;
}

int main()
{
    run_thread(touch, nullptr);
    touch(nullptr);
    return finish();
}
