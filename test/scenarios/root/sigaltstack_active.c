// A thread is blocked in a handler on a mapped alternate stack. One block is held by
// the handler's frame, another by the interrupted frame on the ordinary stack.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void handler(int sig)
{
    void *volatile held;
    (void)sig;
    put(&held, 100);
    park();
    USE(held);
}

static void *worker(void *arg)
{
    void *volatile held;
    stack_t alt = {.ss_sp = map_pages(1 << 17), .ss_size = 1 << 17};
    CHECK(sigaltstack(&alt, NULL) == 0);
    put(&held, 200);
    scrub();
    raise(SIGUSR1);
    USE(held);
    return arg;
}

int main(void)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    lose_marker();
    scrub();
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    start(worker, NULL);
    await_ready(1);
    return finish();
}
