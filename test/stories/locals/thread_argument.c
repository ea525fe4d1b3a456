// A thread is given a block, and does not free it.
// event: out of scope in serve
#include "scenario.h"

static void *serve(void *request)
{
    return (void *)(long)*(char *)request; // <- last used
}

static NOINLINE pthread_t accept_request(void)
{
    return start(serve, block(70));
}

int main(void)
{
    pthread_join(accept_request(), NULL);
    return finish();
}
