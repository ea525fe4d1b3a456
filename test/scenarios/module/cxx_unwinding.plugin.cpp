// Leaves a guarded scope in each of three ways.
#include "scenario.h"

static int destroyed;

struct Guard {
    ~Guard()
    {
        destroyed++;
    }
};

static void *by_exit(void *arg)
{
    Guard guard;
    pthread_exit(arg);
}

static void *by_cancellation(void *arg)
{
    Guard guard;
    announce_and_block();
    return arg;
}

extern "C" void plugin_run()
{
    try {
        Guard guard;
        throw 7;
    } catch (int) {
        CHECK(destroyed == 1);
    }
    run_thread(by_exit, nullptr);
    pthread_t thread = start(by_cancellation, nullptr);
    await_ready(1);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, nullptr) == 0 && destroyed == 3);
}
