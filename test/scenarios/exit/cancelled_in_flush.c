// A thread is cancelled while its exit flushes the streams, so the program goes on and uses them.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *leave(void *stream)
{
    CHECK(fputs("pending", stream) >= 0 && pthread_cancel(pthread_self()) == 0);
    exit(1);
}

int main(void)
{
    skip_unless(exit_passes_locked_streams());
    lose_marker();
    run_thread(leave, fopen("/dev/null", "w"));
    CHECK(fopen("/dev/null", "w"));
    return finish();
}
