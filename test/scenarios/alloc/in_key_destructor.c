// A key's destructor sets its key again, so it runs in all four rounds of a thread's end, after
// everybody else's. Each round loses a block; the value set in the last one is lost too.
// expect: direct=380/5 indirect=0/0
// frames: destroy
#include "scenario.h"

static pthread_key_t key;

static void destroy(void *value)
{
    free(value);
    lose(45);
    CHECK(pthread_setspecific(key, block(200)) == 0);
}

static void *worker(void *arg)
{
    CHECK(pthread_setspecific(key, block(100)) == 0);
    return arg;
}

int main(void)
{
    CHECK(pthread_key_create(&key, destroy) == 0);
    run_thread(worker, NULL);
    return finish();
}
